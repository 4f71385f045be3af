import { Inject, Injectable } from '@nestjs/common';
import { Database } from '#eventing';
import { SETTINGS } from '#service';
import { MatchingWorker } from '../matching/matching.worker.js';
import { Watermark } from '../matching/watermark.js';
import type { ReconciliationSettings } from '../settings.js';
import { readCoverage, readGoLive } from '../store/progress.js';
import { projection } from '../store/projection.js';
import { withoutBrokenSeams } from './seams.js';
import { Snapshot } from './snapshot.js';

const SETTLE_MS = 3_000;

/** A rebuild empties these tables for every snapshot taken before it ends, so the locks come first. */
const OPENING = `SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK TABLE ${projection.tables.join(', ')} IN ACCESS SHARE MODE`;

@Injectable()
export class SnapshotsService {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly matching: MatchingWorker,
    private readonly watermark: Watermark,
  ) {}

  /** Judges what waits, as far as a few seconds allow, and then reads. */
  async read<Result>(use: (snapshot: Snapshot) => Promise<Result>): Promise<Result> {
    const askedAt = await this.watermark.now();
    const caughtUpAt = await this.matching.settle(SETTLE_MS);
    const behindFrom = caughtUpAt < askedAt ? caughtUpAt.getTime() : Infinity;
    return this.database.transaction(
      async (tx) => {
        const sources = withoutBrokenSeams(await readCoverage(tx));
        return use(new Snapshot(tx, sources, await readGoLive(tx, this.settings), behindFrom));
      },
      { opening: OPENING },
    );
  }
}
