import { Injectable } from '@nestjs/common';
import type { Breach, EventData, PaymentSum, Review } from '#contracts';
import { countOf, Database, EventStore, type NewEvent, type Transaction } from '#eventing';
import type { PaymentRow } from '#spending';
import type { RunObstacle } from '../decisions/run-obstacle.js';
import { DecisionWriter } from '../decisions/writer.js';
import { rejectionOf } from '../holds/ending.js';
import { inRun, narrowed, sumOf } from '../state/scopes.js';
import { stopPayments, STOPS } from '../stops/stopping.js';
import { POLICY_ACTOR } from '../streams.js';
import { sumUnreleased, UNRELEASED_ITEMS } from './items.js';
import { readRun } from './run-rows.js';
import { summaryOf, type RunState } from './run-state.js';

type Item = Pick<PaymentRow, 'id' | 'stream' | 'status' | 'run_id'>;
export type Ending = Pick<EventData<'run.ended'>, 'status' | 'review' | 'message'>;

const FREED_AT_ONCE = 200;
export const RUN_STOPPED: Breach = {
  rule: 'mandate',
  reason: 'run_stopped',
  message: STOPS.run_stop.message,
};
const RUN_DENIED: Breach = {
  rule: 'mandate',
  reason: 'run_denied',
  message: 'Its run was denied as a whole.',
};

export const hasEnded = ({ status }: RunState): boolean =>
  ['denied', 'rejected', 'expired', 'stopped'].includes(status);

/** A run that a person rejected counts as their word on each bill. One that was stopped or denied says nothing of them. */
function freeingOf({ status, ending, runId }: RunState, item: Item): NewEvent {
  const { id: paymentId, stream } = item;
  if (status === 'expired')
    return { type: 'payment.hold-expired', stream, data: { paymentId, rootId: stream, runId } };
  if (status === 'rejected') return rejectionOf(item, ending?.review as Review);
  return rejectionOf(item, { by: POLICY_ACTOR }, [status === 'stopped' ? RUN_STOPPED : RUN_DENIED]);
}

/** Ends runs. One event settles that nothing more is released, and the items are then freed a few at a time. */
@Injectable()
export class EndingService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly writer: DecisionWriter,
  ) {}

  /** Under the root's lock. */
  async end(tx: Transaction, run: RunState, ending: Ending): Promise<void> {
    const { count, total } = run.clearedAt ? run : await sumUnreleased(tx, run);
    const data = { ...summaryOf(run), count, total, ...ending };
    await this.eventStore.record(tx, [{ type: 'run.ended', stream: run.stream, data }]);
    if (ending.status === 'stopped')
      await stopPayments(tx, this.eventStore, 'run_stop', run.runId, ending.review.by);
  }

  /** Does nothing if the run has moved on since it was read. */
  endIfStill(run: RunState, ending: Ending): Promise<void> {
    return this.ifStill(run, (tx, now) => this.end(tx, now, ending));
  }

  /** For a run that is being decided. It returns once nothing is reserved. */
  async deny(
    run: RunState,
    { breaches, shortfalls }: Pick<RunObstacle, 'breaches' | 'shortfalls'>,
  ): Promise<void> {
    await this.ifStill(run, async (tx) => {
      const { cents, ...sums } = await sumUnreleased(tx, run);
      const refusedCount = await countOf(tx, `payments WHERE run_id = $1 AND status = 'denied'`, [run.runId]);
      const judgement = {
        verdict: 'DENY' as const,
        refusedCount,
        breaches,
        shortfalls,
        tiers: [],
        concerns: [],
      };
      const data = { ...summaryOf(run), ...sums, ...judgement, expiresAt: run.expiresAt ?? '' };
      await this.eventStore.record(tx, [{ type: 'run.decided', stream: run.stream, data }]);
    });
    await this.freeAll(run.runId);
  }

  async freeAll(runId: string): Promise<void> {
    const run = await readRun(this.database, runId);
    while (hasEnded(run) && (await this.freeSome(run)));
  }

  /** The items that its stop ended before they were released. */
  sumStopped(runId: string): Promise<PaymentSum> {
    return sumOf(
      this.database,
      narrowed(inRun(runId), `status = 'rejected' AND status_detail = '${RUN_STOPPED.message}'`),
    );
  }

  /** For a run that has ended. Says whether there were any. */
  freeSome(run: RunState): Promise<boolean> {
    return this.writer.givingWay(() =>
      this.database.transaction(async (tx) => {
        const [, items] = await Promise.all([
          this.eventStore.lock(tx, [run.stream]),
          tx.query<Item>(
            `SELECT id, stream, status, run_id FROM ${UNRELEASED_ITEMS} ORDER BY run_line LIMIT ${FREED_AT_ONCE}`,
            [run.runId],
          ),
        ]);
        await this.eventStore.record(
          tx,
          items.map((item) => freeingOf(run, item)),
        );
        return items.length > 0;
      }),
    );
  }

  async ifStill(
    { runId, stream, status }: RunState,
    work: (tx: Transaction, now: RunState) => Promise<unknown>,
  ): Promise<void> {
    await this.database.transaction(async (tx) => {
      const [, now] = await Promise.all([this.eventStore.lock(tx, [stream]), readRun(tx, runId)]);
      if (now.status === status) await work(tx, now);
    });
  }
}
