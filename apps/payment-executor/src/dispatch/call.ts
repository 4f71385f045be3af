import type { PayPalClient } from '#paypal-client';
import type { Answer } from '../rails/call-result.js';
import { railOf } from '../rails/index.js';
import type { Job } from '../rules/steps.js';

/** The jobs that share one exchange with PayPal. */
export type JobGroup = readonly [Job, ...Job[]];

/** Members are put in order of their ids, so that a repeat sends the same bytes. */
export function groupJobs(jobs: readonly Job[]): JobGroup[] {
  const groups = new Map<string, [Job, ...Job[]]>();
  for (const job of jobs) {
    const key = `${job.step.kind} ${job.batchId ?? job.approval.paymentId}`;
    if (!groups.get(key)?.push(job)) groups.set(key, [job]);
  }
  return [...groups.values()].map((group) =>
    group.sort((a, b) => (a.approval.paymentId < b.approval.paymentId ? -1 : 1)),
  );
}

/** `sendBy` is by this replica's clock, and `offsetMs` turns an instant by the database's into one that is no later by that. */
export async function callPayPal(
  paypal: PayPalClient,
  jobs: JobGroup,
  { sendBy, offsetMs }: { sendBy: number; offsetMs: number },
): Promise<Answer> {
  const [{ approval, step, ids, batchId }] = jobs;
  const rail = railOf(approval);
  const members = {
    references: jobs.map((job) => job.approval.paymentId),
    isShared: batchId !== undefined,
    isMixed: jobs.some((job) => job.approval.agent !== approval.agent),
  };
  if (step.kind === 'read') return rail.read(paypal, ids, members);
  const sends = jobs.flatMap((job) => (job.step.kind === 'send' ? job.step : []));
  const requests = sends.map((send) => send.request);
  const request = batchId && rail.merge ? rail.merge(batchId, requests) : step.request;
  const notAfter = Math.min(sendBy, ...sends.map((send) => (send.notAfter ?? Infinity) + offsetMs));
  return rail.send(paypal, { operation: step.operation, request, ids, notAfter }, members);
}
