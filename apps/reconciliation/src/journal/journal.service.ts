import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import { Injectable } from '@nestjs/common';
import type { JournalBalance } from '#contracts';
import { Database } from '#eventing';
import { boundedQueue, type Period } from '#service';
import { SnapshotsService } from '../reports/snapshots.service.js';
import { SearchService } from '../search/search.service.js';
import { searchedSpans } from '../store/progress.js';
import { searchedPartsOf } from './balance-check.js';
import { openJournal, type JournalFacts, type OpenJournal } from './open-journal.js';

type Headers = Record<string, string | number>;
type Writer = (journal: OpenJournal) => Readable | Promise<Readable>;

const DIFFERENCES_IN_HEADER = 10;

const differencesIn = ({ checks }: JournalBalance): string =>
  checks
    .filter(({ change, net }) => change !== net)
    .slice(0, DIFFERENCES_IN_HEADER)
    .map(({ difference, currency }) => `${difference} ${currency}`)
    .join(', ');

const headersOf = (facts: JournalFacts): Headers => ({
  'outlay-verdict': facts.verdict,
  'outlay-gaps': facts.gaps,
  'outlay-unknown-fees': facts.unknownFees,
  'outlay-file-only-rows': facts.fileOnlyRows,
  'outlay-balance': facts.balance.result,
  'outlay-balance-differences': differencesIn(facts.balance),
});

@Injectable()
export class JournalService {
  private readonly inTurn = boundedQueue(4, 'journals');

  constructor(
    private readonly database: Database,
    private readonly snapshots: SnapshotsService,
    private readonly search: SearchService,
  ) {}

  /** It goes through a packed temporary file, so that a slow reader holds neither memory nor a transaction. */
  async write(
    period: Period,
    writer: Writer,
    send: (content: Readable, headers: Headers, bytes: number) => unknown,
  ): Promise<void> {
    const path = join(tmpdir(), `outlay-journal-${randomUUID()}`);
    try {
      const { facts, bytes } = await this.inTurn(() => this.save(period, writer, path));
      const content = createGunzip();
      // A failure destroys `content`, which is how the reader learns of it.
      pipeline(createReadStream(path), content).catch(() => undefined);
      await send(content, headersOf(facts), bytes);
    } finally {
      await rm(path, { force: true });
    }
  }

  /** PayPal is asked before the transaction begins. */
  private async save(
    period: Period,
    writer: Writer,
    path: string,
  ): Promise<{ facts: JournalFacts; bytes: number }> {
    const windows = await this.search.readBalances(
      searchedPartsOf(period, await searchedSpans(this.database)),
    );
    return this.snapshots.read(async (snapshot) => {
      const journal = await openJournal(snapshot, period, windows);
      const gzip = createGzip({ level: constants.Z_BEST_SPEED });
      await pipeline(await writer(journal), gzip, createWriteStream(path, { mode: 0o600 }));
      return { facts: journal.facts(), bytes: gzip.bytesWritten };
    });
  }
}
