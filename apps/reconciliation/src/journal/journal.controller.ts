import { randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { constants, createGunzip, createGzip } from 'node:zlib';
import { Controller, Inject, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES, type JournalBalance, type QueryOf } from '#contracts';
import { Database } from '#eventing';
import {
  attachment,
  boundedQueue,
  inAccountingZone,
  readPeriod,
  Route,
  SETTINGS,
  type Period,
} from '#service';
import { FILE_FORMATS } from '#sheets';
import { SnapshotsService } from '../reports/snapshots.service.js';
import { SearchService } from '../search/search.service.js';
import type { ReconciliationSettings } from '../settings.js';
import { searchedSpans } from '../store/progress.js';
import { searchedPartsOf } from './balance-check.js';
import { openJournal, type JournalFormat } from './journal-content.js';

const DIFFERENCES_IN_HEADER = 10;

const differencesIn = ({ checks }: JournalBalance): string =>
  checks
    .filter(({ change, net }) => change !== net)
    .slice(0, DIFFERENCES_IN_HEADER)
    .map(({ difference, currency }) => `${difference} ${currency}`)
    .join(', ');

@Controller()
export class JournalController {
  private readonly inTurn = boundedQueue(4, 'journals');

  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly snapshots: SnapshotsService,
    private readonly search: SearchService,
  ) {}

  /** It goes through a packed temporary file, so that a slow reader holds neither memory nor a transaction. */
  @Route(ROUTES.reconciliation.journal)
  async download(
    @Query() query: QueryOf<typeof ROUTES.reconciliation.journal>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { format = 'json' } = query;
    const period = readPeriod(inAccountingZone(query, this.settings), Date.now());
    const isSummary = format === 'json' && query.view === 'summary';
    const path = join(tmpdir(), `outlay-journal-${randomUUID()}`);
    try {
      const facts = await this.inTurn(() => this.write(period, isSummary ? 'summary' : format, path));
      const content = createGunzip();
      // A failure destroys `content`, which is how the reader learns of it.
      pipeline(createReadStream(path), content).catch(() => undefined);
      await reply
        .type(format === 'json' ? 'application/json' : FILE_FORMATS[format].type)
        .headers({
          'content-disposition': attachment('journal', period, format),
          // Node's own HTTP client slows to a crawl on a large body that comes in small chunks.
          'content-length': facts.bytes,
          'outlay-verdict': facts.verdict,
          'outlay-gaps': facts.gaps,
          'outlay-unknown-fees': facts.unknownFees,
          'outlay-file-only-rows': facts.fileOnlyRows,
          'outlay-balance': facts.balance.result,
          'outlay-balance-differences': differencesIn(facts.balance),
        })
        .send(content);
    } finally {
      await rm(path, { force: true });
    }
  }

  /** PayPal is asked before the transaction begins. */
  private async write(period: Period, format: JournalFormat, path: string) {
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
