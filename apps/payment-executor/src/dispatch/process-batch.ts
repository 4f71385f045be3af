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
import { planAfter, planWhenDue } from '../rules/plan.js';
import type { Approval } from '../rules/execution-state.js';
import type { Job, Next, Policy } from '../rules/steps.js';
import type { PaymentExecution } from '../rules/payment-execution.js';
import { updateExecutions } from '../executions/executions.repository.js';
import {
  enqueue,
  lockDue,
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
  /** How many payments may be taken up. */
  readonly room: number;
  /** The payments that this replica has leased, finished or not. */
  readonly leased: readonly string[];
  readonly leaseMs: number;
  readonly policy: Policy;
}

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
  const { room, policy, leaseMs } = input;
  const finished = await stillOnRecord(tx, input.finished);
  const leases = await lockWork(
    tx,
    finished.map(({ approval }) => approval.paymentId),
  );
  const due = await lockDue(tx, room, input.leased);
  if (finished.length + due.length === 0)
    return { jobs: [], executions: [], wasFull: false, shortestWaitMs: Infinity };
  const restoredAt = due.length > 0 ? (await recoveredAt(tx))?.getTime() : undefined;

  const approvals = [...finished.map(({ approval }) => approval), ...due];
  const planned = await updateExecutions(tx, eventStore, approvals, (executionOf): Planned[] => [
    ...finished.map(({ approval, claim, result }) => {
      const execution = executionOf(approval);
      applyResult(execution, result);
      // A replica that has lost its lease still tells what it learnt, but starts nothing.
      const isHolder = leases.get(approval.paymentId)?.claim === claim;
      return { execution, next: isHolder ? planAfter(execution, result, policy, Math.random()) : undefined };
    }),
    ...due.map((approval) => ({
      execution: executionOf(approval),
      next: planWhenDue(executionOf(approval), policy, restoredAt),
    })),
  ]);

  const jobs = await schedule(tx, planned, leases, leaseMs);
  return {
    jobs,
    outbox: jobs.some(({ step }) => step.kind === 'send') ? await outboxPosition(tx) : undefined,
    executions: planned.map(({ execution }) => execution),
    wasFull: room > 0 && due.length === room,
    shortestWaitMs: Math.min(...planned.map(({ next }) => (next?.kind === 'wait' ? next.delayMs : Infinity))),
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
    const { approval, ids } = execution;
    const { paymentId } = approval;
    if (next === undefined) {
      if (execution.events.length > 0 && !leases.has(paymentId)) revived.push(approval);
    } else if (next.kind === 'stop' || next.kind === 'wait') {
      schedules.push({ paymentId, dueInMs: next.kind === 'wait' ? next.delayMs : undefined });
    } else {
      schedules.push({ paymentId, dueInMs: leaseMs, claim });
      jobs.push({ approval, claim, step: next, ids });
    }
  }
  await reschedule(tx, schedules);
  await enqueue(tx, revived);
  return jobs;
}
