import { randomUUID } from 'node:crypto';

import {
  outboxPosition,
  recoveredAt,
  type EventStore,
  type OutboxPosition,
  type Transaction,
} from '#eventing';
import type { CallResult } from '../rails/call-result.js';
import { applyResult } from '../rules/apply-result.js';
import { groupPayouts, startPayouts, type ReadyPayout } from '../rules/batches.js';
import type { Pace } from '../rules/pace.js';
import { isPaced, planAfter, planWhenDue } from '../rules/plan.js';
import { lockPayoutState, saveDebt } from '../executions/payout-state.repository.js';
import type { Approval } from '../rules/execution-state.js';
import type { Job, Next, Policy, Restores } from '../rules/steps.js';
import type { PaymentExecution } from '../rules/payment-execution.js';
import { updateExecutions } from '../executions/executions.repository.js';
import {
  enqueue,
  lockDue,
  lockDueBatches,
  lockWork,
  reschedule,
  type Schedule,
  type Lease,
} from '../executions/work.repository.js';

export interface FinishedJob extends Job {
  readonly result: CallResult;
  /** Set when the attempt never reached the broker: the incarnation of the database that recorded it. */
  readonly unpublishedOn?: string | undefined;
}

export interface BatchInput {
  readonly finished: readonly FinishedJob[];
  /** How many calls may be started. */
  readonly room: number;
  /** The payments that this replica has leased, finished or not. */
  readonly leased: readonly string[];
  readonly leaseMs: number;
  readonly policy: Policy;
  readonly pace: Pace;
  readonly hasBroker: boolean;
}

/** Bounds one transaction. */
const PAYOUTS_AT_ONCE = 300;
/** After a 429, so that payouts gather in batches even where PayPal's limit is lower than the setting. */
const THROTTLED_PAUSE_MS = { shortest: 1_000, longest: 60_000 };

export interface BatchResult {
  readonly jobs: readonly Job[];
  readonly executions: readonly PaymentExecution[];
  /** The batch took as many as it had room for, so more may be due. */
  readonly wasFull: boolean;
  readonly shortestWaitMs: number;
  /** Set when there are attempts, which the broker must have before they are sent. */
  readonly outbox?: OutboxPosition | undefined;
}

interface Planned {
  readonly execution: PaymentExecution;
  /** Absent where this replica no longer holds the payment. */
  readonly next?: Next;
}

/**
 * One transaction's work: it records the answers that have come in, and takes up the payments that are due.
 * The jobs that it returns may be started only once it has committed, because their attempts are recorded in it.
 */
export async function processBatch(
  tx: Transaction,
  eventStore: EventStore,
  input: BatchInput,
): Promise<BatchResult> {
  const { room, policy, pace } = input;
  const finished = await stillOnRecord(tx, input.finished);
  const [state, leases] = await Promise.all([
    lockPayoutState(tx, input.hasBroker),
    lockWork(
      tx,
      finished.map(({ approval }) => approval.paymentId),
    ),
  ]);
  const debtBeforeMs = Math.max(state.debtMs, debtAfterThrottling(finished, pace));
  const freeCalls = Math.min(room, pace.freeCalls(debtBeforeMs));
  const { due, wasFull } = await lockAllDue(tx, input, freeCalls);
  if (finished.length + due.length === 0)
    return {
      jobs: [],
      executions: [],
      wasFull: false,
      shortestWaitMs: pace.waitMs(debtBeforeMs) || Infinity,
    };
  const eventsLostAt = state.eventsLostAt?.getTime();
  const restoredAt = due.length > 0 ? (await recoveredAt(tx))?.getTime() : undefined;
  const restores = { eventsLostAt, recoveredAt: Math.max(restoredAt ?? 0, eventsLostAt ?? 0) || undefined };

  const approvals = [...finished.map(({ approval }) => approval), ...due];
  // Shared, so that the members of a batch stay due together.
  const jitter = Math.random();
  const { planned, calls, isLeftOver } = await updateExecutions(tx, eventStore, approvals, (executionOf) => {
    const answered = finished.map(({ approval, claim, result }): Planned => {
      const execution = executionOf(approval);
      applyResult(execution, result);
      // A replica that has lost its lease still tells what it learnt, but starts nothing.
      const isHolder = leases.get(approval.paymentId)?.claim === claim;
      const ownJitter = execution.batchId ? jitter : Math.random();
      return { execution, next: isHolder ? planAfter(execution, result, policy, ownJitter) : undefined };
    });
    const taken = planDue(due.map(executionOf), policy, restores, freeCalls);
    return { ...taken, planned: [...answered, ...taken.planned] };
  });

  const debtMs = debtBeforeMs + calls * pace.intervalMs;
  const [jobs] = await Promise.all([
    schedule(tx, planned, leases, input.leaseMs),
    debtMs > state.debtMs && saveDebt(tx, debtMs),
  ]);
  const waits = planned.flatMap(({ next }) => (next?.kind === 'wait' ? next.delayMs : []));
  return {
    jobs,
    outbox: jobs.some(({ step }) => step.kind === 'send') ? await outboxPosition(tx) : undefined,
    executions: planned.map(({ execution }) => execution),
    wasFull: wasFull || isLeftOver,
    shortestWaitMs: Math.min(pace.waitMs(debtMs) || Infinity, ...waits),
  };
}

function debtAfterThrottling(finished: readonly FinishedJob[], pace: Pace): number {
  const { shortest, longest } = THROTTLED_PAUSE_MS;
  const debts = finished.flatMap(({ step, result }) =>
    step.kind === 'send' && step.operation === 'payout' && result.kind === 'deferred' && result.isThrottled
      ? pace.debtAfterPause(Math.min(longest, Math.max(shortest, result.retryAfterMs ?? 0)))
      : [],
  );
  return Math.max(0, ...debts);
}

/** Batches that were formed before come first. A backlog of payouts leaves half of the room to other calls. */
async function lockAllDue(
  tx: Transaction,
  { room, leased: except, policy }: BatchInput,
  freeCalls: number,
): Promise<{ due: Approval[]; wasFull: boolean }> {
  const batches = Math.ceil(PAYOUTS_AT_ONCE / policy.batchItems);
  const payouts = Math.min(freeCalls, batches) * policy.batchItems;
  const [repeats, fresh] = await Promise.all([
    lockDueBatches(tx, { isPaced: true, limit: Math.min(freeCalls, batches), except }),
    lockDue(tx, { isPaced: true, limit: payouts, except }),
  ]);
  const rest = Math.max(Math.floor(room / 2), room - Math.min(freeCalls, repeats.length + fresh.length));
  const [reads, others] = await Promise.all([
    lockDueBatches(tx, { isPaced: false, limit: Math.min(rest, batches), except }),
    lockDue(tx, { isPaced: false, limit: rest, except }),
  ]);
  const isFull = (rows: readonly Approval[], limit: number): boolean => limit > 0 && rows.length >= limit;
  return {
    due: [...repeats, ...fresh, ...reads, ...others],
    wasFull: isFull(fresh, payouts) || isFull(others, rest) || repeats.length + reads.length > 0,
  };
}

/** Payouts for which no call is free stay due. */
function planDue(
  executions: readonly PaymentExecution[],
  policy: Policy,
  restores: Restores,
  freeCalls: number,
): { planned: Planned[]; calls: number; isLeftOver: boolean } {
  const planned: Planned[] = [];
  const ready: ReadyPayout[] = [];
  for (const execution of executions) {
    const next = planWhenDue(execution, policy, restores);
    if (next.kind === 'ready') ready.push({ execution, request: next.request });
    else planned.push({ execution, next });
  }
  const calls = groupPayouts(ready, policy);
  const leftOver = calls.splice(freeCalls).flatMap(({ members }) => members);
  const started = calls.flatMap((call) => startPayouts(call, `batch-${randomUUID()}`, policy));
  return {
    planned: [
      ...planned,
      ...started.map(([execution, next]) => ({ execution, next })),
      ...leftOver.map(({ execution }) => ({ execution, next: { kind: 'wait', delayMs: 0 } as const })),
    ],
    calls: calls.length,
    isLeftOver: leftOver.length > 0,
  };
}

/** A database that may have lost an attempt may have given its number to another, which "never sent" must not close. */
async function stillOnRecord(
  tx: Transaction,
  finished: readonly FinishedJob[],
): Promise<readonly FinishedJob[]> {
  if (finished.every(({ unpublishedOn }) => unpublishedOn === undefined)) return finished;
  const { incarnation } = await outboxPosition(tx);
  return finished.filter(({ unpublishedOn = incarnation }) => unpublishedOn === incarnation);
}

/** Writes down when each payment is next due, and leases those that have a step to take now. */
async function schedule(
  tx: Transaction,
  planned: readonly Planned[],
  leases: ReadonlyMap<string, Lease>,
  leaseMs: number,
): Promise<Job[]> {
  const claim = randomUUID();
  const jobs: Job[] = [];
  const schedules: Schedule[] = [];
  const revived: Approval[] = [];
  for (const { execution, next } of planned) {
    const { approval, ids, batchId } = execution;
    const { paymentId } = approval;
    const row = { paymentId, batchId, isPaced: isPaced(execution) };
    if (next === undefined) {
      if (execution.events.length > 0 && !leases.has(paymentId)) revived.push(approval);
    } else if (next.kind === 'stop' || next.kind === 'wait') {
      schedules.push({ ...row, dueInMs: next.kind === 'wait' ? next.delayMs : undefined });
    } else {
      schedules.push({ ...row, dueInMs: leaseMs, claim });
      jobs.push({ approval, claim, step: next, ids, batchId });
    }
  }
  await reschedule(tx, schedules);
  await enqueue(tx, revived);
  return jobs;
}
