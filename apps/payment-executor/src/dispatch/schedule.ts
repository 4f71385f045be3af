import { randomUUID } from 'node:crypto';
import { isFinal } from '#contracts';
import type { Sql } from '#eventing';
import { settleDirectives } from '../executions/directives.repository.js';
import { enqueue, reschedule, type Lease, type Schedule } from '../executions/work.repository.js';
import type { Approval } from '../rules/execution-state.js';
import type { PaymentExecution } from '../rules/payment-execution.js';
import { isPaced } from '../rules/plan.js';
import type { Job, Next } from '../rules/steps.js';

export interface Planned {
  readonly execution: PaymentExecution;
  /** Absent where this replica no longer holds the payment. */
  readonly next?: Next | undefined;
}

/** Writes down when each payment is next due, and leases those that have a step to take now. The caller awaits `saved`. */
export function schedule(
  tx: Sql,
  planned: readonly Planned[],
  leases: ReadonlyMap<string, Lease>,
  leaseMs: number,
): { jobs: Job[]; saved: Promise<unknown> } {
  const claim = randomUUID();
  const jobs: Job[] = [];
  const schedules: Schedule[] = [];
  const revived: Approval[] = [];
  const [ended, open]: [string[], string[]] = [[], []];
  for (const { execution, next } of planned) {
    const { approval, ids, batchId, directive } = execution;
    const { paymentId } = approval;
    const row = { paymentId, batchId, isPaced: isPaced(execution) };
    if (next === undefined) {
      if (execution.events.length > 0 && !leases.has(paymentId)) revived.push(approval);
      continue;
    }
    if (Object.keys(directive).length > 0) (isFinal(execution.status) ? ended : open).push(paymentId);
    if (next.kind === 'stop' || next.kind === 'wait') {
      schedules.push({ ...row, dueInMs: next.kind === 'wait' ? next.delayMs : undefined });
    } else {
      schedules.push({ ...row, dueInMs: leaseMs, claim });
      jobs.push({ approval, claim, step: next, ids, batchId });
    }
  }
  const writes = [reschedule(tx, schedules), enqueue(tx, revived), settleDirectives(tx, ended, open)];
  return { jobs, saved: Promise.all(writes) };
}
