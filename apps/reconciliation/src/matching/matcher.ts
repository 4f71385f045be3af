import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Database, Journal } from '#eventing';
import { SETTINGS, Shutdown, Workers, type Worker } from '#service';
import type { ReconciliationSettings } from '../settings.js';
import { SECOND_MS } from '../spans.js';
import { Horizon } from './horizon.js';
import { DUE, Round, ROUND_SUBJECTS } from './round.js';

/** Lets a busy matcher gather a batch. */
const PAUSE_MS = 300;
const POLL_MS = 25;
const LONGEST_SWEEP_MS = 60 * SECOND_MS;

/** Works off the queue of payments and transactions whose records have changed. */
@Injectable()
export class Matcher {
  private readonly worker: Worker;

  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly horizon: Horizon,
    private readonly shutdown: Shutdown,
    workers: Workers,
  ) {
    this.worker = workers.every('Matching', SECOND_MS, async () => {
      const taken = await this.round();
      if (taken > 0 && taken < ROUND_SUBJECTS) await sleep(PAUSE_MS);
      return taken > 0;
    });
    // Apart from matching, which goes on while the broker is down.
    workers.every('Catching up', SECOND_MS, () => this.catchUp());
    const sweepMs = Math.min(LONGEST_SWEEP_MS, settings.stuckAfterSeconds * SECOND_MS);
    workers.every('Looking for stuck payments', sweepMs, () => this.enqueueStuck());
  }

  wake(): void {
    this.worker.wake();
  }

  /** Judges what is queued now, as far as the time allows, and answers how far our own events were caught up with. */
  async settle(withinMs: number): Promise<Date> {
    const deadline = AbortSignal.any([AbortSignal.timeout(withinMs), this.shutdown.signal]);
    await this.database.query(`UPDATE queue SET awaits = NULL WHERE awaits = 'outcome'`);
    // Judging one subject can raise a suspicion about another, which takes a second pass.
    for (let pass = 0; pass < 2; pass++) {
      await this.awaitHorizon(deadline);
      // The lock that a round takes also waits out a round in progress elsewhere.
      while (!deadline.aborted && (await this.runRound()) === ROUND_SUBJECTS);
      if (!(await this.has(`awaits = 'catch_up' AND queued_at > $1`))) break;
    }
    return this.horizon.at;
  }

  private async awaitHorizon(deadline: AbortSignal): Promise<void> {
    const goal = await this.horizon.now();
    while (this.horizon.at < goal && !deadline.aborted) {
      // A broker that is down is the worker's to report. Here it only leaves the horizon where it is.
      const advancing = this.horizon.advance().catch(() => undefined);
      await Promise.race([advancing, sleep(10 * POLL_MS)]);
      if (this.horizon.at < goal) await sleep(POLL_MS);
    }
  }

  private async round(): Promise<number> {
    return (await this.has(DUE)) ? this.runRound() : 0;
  }

  private runRound(): Promise<number> {
    return this.database.transaction((tx) =>
      new Round(tx, this.journal, this.settings, this.horizon.at).run(),
    );
  }

  /** `$1` is the horizon. */
  private async has(condition: string): Promise<boolean> {
    return (
      (await this.database.query(`SELECT FROM queue WHERE ${condition} LIMIT 1`, [this.horizon.at])).length >
      0
    );
  }

  private async catchUp(): Promise<void> {
    if (!(await this.has('awaits IS NOT NULL AND queued_at > $1'))) return;
    await this.horizon.advance();
    this.wake();
  }

  private async enqueueStuck(): Promise<void> {
    await this.database.query(
      `INSERT INTO queue (subject) SELECT id FROM payments
       WHERE is_unsettled AND decided_at < now() - $1 * interval '1 second'
         AND NOT EXISTS (SELECT FROM findings WHERE subject = payments.id AND kind = 'stuck' AND closed_at IS NULL)
         AND id NOT IN (SELECT subject FROM queue)`,
      [this.settings.stuckAfterSeconds],
    );
  }
}
