import type { EventStore, NewEvent, Transaction } from '#eventing';
import { lockExecutions } from '../executions/executions.repository.js';
import { EXECUTOR_STREAM, halt } from '../executions/halts.repository.js';
import { raiseNumbers, savePauses } from '../executions/payout-state.repository.js';
import { lockWork } from '../executions/work.repository.js';
import type { CallResult } from '../rails/call-result.js';
import { afterCalls } from '../rules/after-calls.js';
import { applyResult } from '../rules/apply-result.js';
import { batchIdOf, type BatchNumber } from '../rules/batch-ids.js';
import type { PaymentExecution } from '../rules/payment-execution.js';
import { planAfter } from '../rules/plan.js';
import type { Conditions, Job } from '../rules/steps.js';
import {
  resultOfJob,
  spendingsOf,
  takenNumber,
  type FinishedCall,
  type TakenNumber,
} from './finished-calls.js';
import { schedule, type Planned } from './schedule.js';

/** What one transaction goes by. Recording answers changes it for the payments that are taken up next. */
export interface Round {
  readonly conditions: Conditions;
  readonly number: BatchNumber;
  readonly now: number;
}

export interface Recorded {
  readonly round: Round;
  readonly planned: readonly Planned[];
  readonly jobs: readonly Job[];
  /** The writes have been sent, so that the next statements share their round trip. The caller awaits this. */
  readonly saved: Promise<unknown>;
  /** For the log. */
  readonly alerts: readonly string[];
}

/** Applies PayPal's answers to the batch number, the pauses and the payments. */
export async function recordAnswers(
  tx: Transaction,
  eventStore: EventStore,
  input: { readonly leased: readonly string[]; readonly leaseMs: number },
  calls: readonly FinishedCall[],
  before: Round,
): Promise<Recorded> {
  const answered = calls.flatMap(({ jobs, answer }) =>
    jobs.map((job) => ({ ...job, result: resultOfJob(answer, job) })),
  );
  const [leases, taken] = await Promise.all([
    lockWork(
      tx,
      answered.map(({ approval }) => approval.paymentId),
    ),
    takenNumber(tx, calls, batchIdOf(before.number), input.leased),
  ]);
  const inDoubt = taken?.inDoubt ?? [];
  const [{ round, alerts }, { executionOf, save }] = await Promise.all([
    advance(tx, eventStore, calls, taken, before),
    lockExecutions(tx, eventStore, [...answered.map(({ approval }) => approval), ...inDoubt]),
  ]);
  // Shared, so that the members of a batch stay due together.
  const jitter = Math.random();
  const settle = (execution: PaymentExecution, result: CallResult, isHolder: boolean): Planned => {
    applyResult(execution, result);
    const ownJitter = execution.batchId ? jitter : Math.random();
    // A replica that has lost its lease still tells what it learnt, but starts nothing.
    return {
      execution,
      next: isHolder ? planAfter(execution, result, round.conditions, ownJitter) : undefined,
    };
  };
  const planned = [
    ...answered.map(({ approval, claim, result }) =>
      settle(executionOf(approval), result, leases.get(approval.paymentId)?.claim === claim),
    ),
    ...inDoubt.map(executionOf).map((execution) => {
      const result = (taken as TakenNumber).batch.resultFor(execution.approval.paymentId);
      return settle(execution, { ...result, attempt: execution.state.openAttempts.at(-1) }, true);
    }),
  ];
  const stored = save();
  const { jobs, saved } = schedule(tx, planned, leases, input.leaseMs);
  return { round, alerts, planned, jobs, saved: Promise.all([stored, saved]) };
}

/** What PayPal has of this deployment's that the database never sent, in words, and its references. */
function lostPaymentsIn(
  calls: readonly FinishedCall[],
  taken: TakenNumber | undefined,
  number: BatchNumber,
): [string, readonly string[]] | undefined {
  if (taken?.strangers)
    return [`PayPal already has a batch with the id ${batchIdOf(number)}`, taken.strangers];
  for (const { jobs, answer } of calls)
    if (
      jobs[0].step.kind === 'send' &&
      jobs[0].approval.retryKey &&
      answer.kind === 'movement' &&
      answer.isAdopted
    )
      return [
        `PayPal already has refund ${answer.movement.ids.refundId} for an agent's idempotency key`,
        answer.movement.references,
      ];
  return undefined;
}

async function advance(
  tx: Transaction,
  eventStore: EventStore,
  calls: readonly FinishedCall[],
  taken: TakenNumber | undefined,
  { conditions, number, now }: Round,
): Promise<Pick<Recorded, 'round' | 'alerts'>> {
  const lost = lostPaymentsIn(calls, taken, number);
  const halted = lost && (await halt(tx, eventStore, ...lost));
  const next = taken?.batch.isKnown && !taken.strangers ? { ...number, next: number.next + 1 } : number;
  const { pauses, refused, alerts } = afterCalls(conditions.pauses, spendingsOf(calls), now);
  const hasChanged =
    pauses.size !== conditions.pauses.size ||
    [...pauses].some(([scope, pause]) => conditions.pauses.get(scope) !== pause);
  await Promise.all([
    raiseNumbers(tx, next === number ? [] : [next]),
    hasChanged && savePauses(tx, pauses, refused),
    eventStore.record(
      tx,
      alerts.map((data): NewEvent => ({
        type: 'rail.paused',
        stream: EXECUTOR_STREAM,
        data,
      })),
    ),
  ]);
  return {
    round: {
      now,
      number: next,
      conditions: { ...conditions, pauses, isStopped: conditions.isStopped || lost !== undefined },
    },
    alerts: [...alerts.map(({ message }) => message), ...(halted ? [halted] : [])],
  };
}
