import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Database, EventStore, hasRows } from '#eventing';
import { PollingWorker, SETTINGS, Shutdown, timeLimit } from '#service';
import type { ReconciliationSettings } from '../settings.js';
import { SECOND_MS } from '../spans.js';
import { Watermark } from './watermark.js';
import { BATCH_SUBJECTS, DUE, matchBatch } from './match-batch.js';

/** Lets a busy worker gather a batch. */
const PAUSE_MS = 300;
const POLL_MS = 25;

/** Works off the queue of payments and transactions whose records have changed. */
@Injectable()
export class MatchingWorker extends PollingWorker {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly watermark: Watermark,
    private readonly shutdown: Shutdown,
  ) {
    super('Matching', SECOND_MS);
  }

  protected async run(): Promise<boolean> {
    const taken = (await this.has(DUE)) ? await this.runBatch() : 0;
    if (taken > 0 && taken < BATCH_SUBJECTS) await sleep(PAUSE_MS);
    return taken > 0;
  }

  /** Judges what is queued now, as far as the time allows, and answers how far our own events were caught up with. */
  async settle(withinMs: number): Promise<Date> {
    const deadline = timeLimit(withinMs, this.shutdown.signal);
    await this.database.query(`UPDATE queue SET awaits = NULL WHERE awaits = 'outcome'`);
    // Judging one subject can raise a candidate about another, which takes a second pass.
    for (let pass = 0; pass < 2; pass++) {
      await this.awaitWatermark(deadline);
      // The lock that a batch takes also waits out a batch in progress elsewhere.
      while (!deadline.aborted && (await this.runBatch()) === BATCH_SUBJECTS);
      if (!(await this.has(`awaits = 'catch_up' AND queued_at > $1`))) break;
    }
    return this.watermark.at;
  }

  private async awaitWatermark(deadline: AbortSignal): Promise<void> {
    const goal = await this.watermark.now();
    while (this.watermark.at < goal && !deadline.aborted) {
      // A broker that is down is the worker's to report. Here it only leaves the watermark where it is.
      const advancing = this.watermark.advance().catch(() => undefined);
      await Promise.race([advancing, sleep(10 * POLL_MS)]);
      if (this.watermark.at < goal) await sleep(POLL_MS);
    }
  }

  private runBatch(): Promise<number> {
    return this.database.transaction((tx) =>
      matchBatch(tx, this.eventStore, this.settings, this.watermark.at),
    );
  }

  /** `$1` is the watermark. */
  private has(condition: string): Promise<boolean> {
    return hasRows(this.database, `SELECT FROM queue WHERE ${condition} LIMIT 1`, [this.watermark.at]);
  }

  async catchUp(): Promise<void> {
    if (!(await this.has('awaits IS NOT NULL AND queued_at > $1'))) return;
    await this.watermark.advance();
    this.wake();
  }
}
