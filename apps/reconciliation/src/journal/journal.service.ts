import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import { Injectable } from '@nestjs/common';
import { Database } from '#eventing';
import { boundedQueue } from '../bounded-queue.js';
import type { Period } from '../periods.js';
import { SnapshotsService } from '../reports/snapshots.service.js';
import { SearchService } from '../search/search.service.js';
import { searchedSpans } from '../store/progress.js';
import { searchedPartsOf } from './balance-check.js';
import { openJournal, type JournalFacts, type JournalFormat } from './journal-content.js';

export interface WrittenJournal extends JournalFacts {
  readonly bytes: number;
}

@Injectable()
export class JournalService {
  private readonly inTurn = boundedQueue(4, 'journals');

  constructor(
    private readonly database: Database,
    private readonly snapshots: SnapshotsService,
    private readonly search: SearchService,
  ) {}

  /** It goes through a packed temporary file, so that a slow reader holds neither memory nor a transaction. */
  async withJournal(
    period: Period,
    format: JournalFormat,
    send: (facts: WrittenJournal, content: Readable) => Promise<void>,
  ): Promise<void> {
    const path = join(tmpdir(), `outlay-journal-${randomUUID()}`);
    try {
      const facts = await this.inTurn(() => this.write(period, format, path));
      const content = createGunzip();
      // A failure destroys `content`, which is how the reader learns of it.
      pipeline(createReadStream(path), content).catch(() => undefined);
      await send(facts, content);
    } finally {
      await rm(path, { force: true });
    }
  }

  /** PayPal is asked before the transaction begins. */
  private async write(period: Period, format: JournalFormat, path: string): Promise<WrittenJournal> {
    const windows = await this.search.readBalances(
      searchedPartsOf(period, await searchedSpans(this.database)),
    );
    return this.snapshots.read(async (snapshot) => {
      const { content, facts } = await openJournal(snapshot, period, format, windows);
      const gzip = createGzip({ level: constants.Z_BEST_SPEED });
      await pipeline(content, gzip, createWriteStream(path, { mode: 0o600 }));
      return { ...facts(), bytes: gzip.bytesWritten };
    });
  }
}
