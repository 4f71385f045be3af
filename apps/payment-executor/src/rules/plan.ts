import type { Operation, Rail } from '#contracts';
import { attempt, deadlineOf, lapse, STOP } from './attempt.js';
import { isFinal, isFreed, isInDoubt } from './progress.js';
import type { Next, Policy, Report } from './steps.js';
import type { Turn } from './turn.js';

const FIRST_OPERATION: Readonly<Record<Rail, Operation>> = {
  payout: 'payout',
  order: 'create_order',
  refund: 'refund',
};
const SHORTEST_WAIT_MS = 1_000;
const LONGEST_RETRY_WAIT_MS = 15 * 60_000;
const LONGEST_PENDING_WAIT_MS = 3_600_000;
const LONGEST_PAYER_WAIT_MS = 30_000;

const within = (longestMs: number, delayMs: number): number =>
  Math.min(longestMs, Math.max(SHORTEST_WAIT_MS, delayMs));
const ageOf = ({ now, progress }: Turn): number => now - (progress.since ?? now);
const isReadable = ({ ids }: Turn): boolean =>
  (ids.payoutBatchId ?? ids.orderId ?? ids.refundId) !== undefined;

/** A person's word frees a reservation, but PayPal has the last one while it still holds the payment. */
function isWatched(turn: Turn): boolean {
  return isFreed(turn.status) && turn.progress.outcome?.resolution !== undefined && isReadable(turn);
}

function alertIfOverdue(turn: Turn, policy: Policy): void {
  const limitMs =
    turn.status === 'unknown'
      ? policy.unknownAlertMs
      : turn.status === 'pending'
        ? policy.pendingAlertMs
        : Infinity;
  if (ageOf(turn) < limitMs) return;
  const since = new Date(turn.now - ageOf(turn)).toISOString();
  turn.escalate(
    `It has been ${turn.status} since ${since}, and is still being followed. ${turn.progress.outcome?.detail ?? ''}`.trim(),
  );
}

function presumeSentIfRestored(turn: Turn, recoveredAt: number | undefined): void {
  const lastAccountedFor = turn.progress.recoveredAt ?? Date.parse(turn.approval.terms.approvedAt) - 1;
  if (recoveredAt === undefined || recoveredAt <= lastAccountedFor) return;
  turn.add({
    type: 'outlay.payment.attempt-presumed.v1',
    data: { ...turn.subject, recoveredAt: new Date(recoveredAt).toISOString() },
  });
  turn.record({ status: 'unknown', detail: "The executor's database was restored after this approval." });
}

/** What to do with a payment whose time has come, and on which no step is in flight. */
export function planWhenDue(turn: Turn, policy: Policy, recoveredAt?: number): Next {
  if (isFinal(turn.status)) return isWatched(turn) ? { kind: 'read', ids: turn.ids } : STOP;
  if (turn.progress.escalation?.isHalted) return STOP;
  if (turn.status !== 'pending') presumeSentIfRestored(turn, recoveredAt);
  if (isInDoubt(turn.progress))
    turn.record({ status: 'unknown', detail: 'An attempt was started, and its answer was never recorded.' });
  alertIfOverdue(turn, policy);
  return isReadable(turn)
    ? { kind: 'read', ids: turn.ids }
    : attempt(turn, FIRST_OPERATION[turn.approval.terms.rail], policy);
}

/** Waits grow with a payment's age or its attempts. `jitter` lies in [0, 1). */
function waitAfter(turn: Turn, report: Report, jitter: number): Next {
  const { progress, status } = turn;
  let delayMs = within(LONGEST_PENDING_WAIT_MS, ageOf(turn) / 4);
  if (status === 'awaiting_payer') delayMs = within(LONGEST_PAYER_WAIT_MS, ageOf(turn) / 10);
  const hasFailed = report.attempt !== undefined && ['unknown', 'deferred', 'refused'].includes(report.kind);
  if (hasFailed) delayMs = within(LONGEST_RETRY_WAIT_MS, SHORTEST_WAIT_MS * 2 ** (progress.attempts - 1));
  const askedMs = report.kind === 'deferred' ? Math.min(report.retryAfterMs ?? 0, LONGEST_RETRY_WAIT_MS) : 0;
  delayMs = Math.max(askedMs, delayMs * (0.75 + jitter / 2));
  // A payment that is certainly unsent gives its budget back at the deadline, not a long wait later.
  if (status === 'approved')
    delayMs = Math.min(delayMs, Math.max(0, Date.parse(turn.approval.terms.deadline) + 1 - turn.now));
  return { kind: 'wait', delayMs: Math.ceil(delayMs) };
}

/** For an order that has been read and shows no capture. Undefined means waiting on. */
function planOrder(turn: Turn, report: Report, policy: Policy): Next | undefined {
  if (report.kind === 'uncaptured_order' && report.order.status === 'APPROVED')
    return attempt(turn, 'capture', policy);
  const isGone = report.kind === 'refused' && (report.status === 404 || report.code === 'ORDER_EXPIRED');
  if (isInDoubt(turn.progress)) {
    if (!isGone) return undefined;
    turn.halt(`PayPal no longer shows order ${turn.ids.orderId}, and a capture may have been sent.`);
    return STOP;
  }
  // Only we can capture it, so an order that we never captured has moved nothing.
  const isOver = isGone || turn.now > deadlineOf(turn, 'capture');
  return isOver ? lapse(turn, 'The payer did not approve the order in time.') : undefined;
}

/** What the holder of a payment does once its report has been heard. */
export function planAfter(turn: Turn, report: Report, policy: Policy, jitter: number): Next {
  if (isFinal(turn.status)) {
    const isUndecided =
      report.kind === 'movement'
        ? report.movement.state === 'pending'
        : ['accepted', 'unknown', 'deferred'].includes(report.kind);
    return isWatched(turn) && isUndecided ? waitAfter(turn, report, jitter) : STOP;
  }
  if (turn.progress.escalation?.isHalted) return STOP;
  const wasRead = report.attempt === undefined;
  if (wasRead && turn.status === 'pending' && report.kind === 'refused')
    turn.escalate(`It can no longer be read. ${report.detail}`);
  const next =
    wasRead && turn.status !== 'pending' && turn.ids.orderId !== undefined
      ? planOrder(turn, report, policy)
      : undefined;
  return next ?? waitAfter(turn, report, jitter);
}
