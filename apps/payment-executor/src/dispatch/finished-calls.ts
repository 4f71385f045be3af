import type { Sql } from '#eventing';
import { readStates } from '../executions/executions.repository.js';
import { lockBatchMembers } from '../executions/work.repository.js';
import { resultFor, type Answer, type CallResult, type FoundBatch } from '../rails/call-result.js';
import type { Spending } from '../rules/after-calls.js';
import type { Approval, ExecutionState } from '../rules/execution-state.js';
import type { Job } from '../rules/steps.js';
import type { JobGroup } from './call.js';

export interface FinishedCall {
  readonly jobs: JobGroup;
  readonly answer: Answer;
  /** Set when its attempts never reached the broker: the incarnation of the database that recorded them. */
  readonly unpublishedOn?: string | undefined;
}

export const resultOfJob = (answer: Answer, { approval, step }: Job): CallResult => ({
  ...resultFor(answer, approval.paymentId),
  attempt: step.kind === 'send' ? step.attempt : undefined,
});

export function spendingsOf(calls: readonly FinishedCall[]): Spending[] {
  return calls.flatMap(({ jobs: [first, ...others], answer }) =>
    first.step.kind === 'send'
      ? {
          members: [first.approval, ...others.map(({ approval }) => approval)],
          result: resultOfJob(answer, first),
        }
      : [],
  );
}

/** What PayPal has under the number that was next. */
export interface TakenNumber {
  readonly batch: FoundBatch;
  /** Payouts of other calls that were tried under it and never answered. The batch settles those too. */
  readonly inDoubt: readonly Approval[];
  /** Set when the batch is none that this database sent: the items that show it. */
  readonly strangers?: readonly string[] | undefined;
}

function mayBeIn(
  { outcome, call, openAttempts }: ExecutionState,
  batchId: string,
  { id }: FoundBatch,
): boolean {
  if (outcome?.resolution || outcome?.paypalIds.payoutBatchId === id) return true;
  return call?.request.requestId === batchId && openAttempts.length > 0;
}

/** Undefined unless one of the calls found a batch under `batchId`. */
export async function takenNumber(
  tx: Sql,
  calls: readonly FinishedCall[],
  batchId: string,
  leased: readonly string[],
): Promise<TakenNumber | undefined> {
  const call = calls.find(({ jobs, answer }) => jobs[0].batchId === batchId && answer.kind === 'batch');
  if (call?.answer.kind !== 'batch') return undefined;
  const { answer: batch, jobs } = call;
  const members = new Set(jobs.map(({ approval }) => approval.paymentId));
  const others = batch.references.filter((reference) => !members.has(reference));
  const [inDoubt, states] = await Promise.all([
    lockBatchMembers(tx, batchId, leased),
    readStates(tx, batch.id === undefined ? [...members] : others),
  ]);
  if (batch.id === undefined) {
    const wasTriedBefore =
      inDoubt.length > 0 || [...states.values()].some(({ openAttempts }) => openAttempts.length > 1);
    return {
      batch: { ...batch, isKnown: wasTriedBefore },
      inDoubt,
      strangers: wasTriedBefore ? undefined : [],
    };
  }
  const strangers = others.filter((reference) => {
    const state = states.get(reference);
    return !state || !mayBeIn(state, batchId, batch);
  });
  return { batch, inDoubt, strangers: strangers.length > 0 ? strangers : undefined };
}
