import type { Operation } from '#contracts';
import { hasValidPrecision } from '#money';
import { KEY_RETENTION_MS, type PayPalRequest } from '#paypal-client';
import { isInDoubt } from './execution-state.js';
import { pausedUntil } from './pauses.js';
import type { Conditions, Next, Ready } from './steps.js';
import type { PaymentExecution } from './payment-execution.js';

/** Resending stops well short of PayPal's retention, so that clocks need not agree. */
const SAFE_SHARE_OF_RETENTION = 0.9;
export const STOP: Next = { kind: 'stop' };
/** A word from `mandate-policy` makes it due before that. */
const UNTIL_TOLD: Next = { kind: 'wait', delayMs: 5 * 60_000 };
const UNTIL_PERMITTED: Next = { kind: 'wait', delayMs: 500 };

/** The request, or why none can be made. */
function newRequest(
  { approval: { paymentId, terms, note, retryKey }, ids, rail }: PaymentExecution,
  operation: Operation,
  { orderReturnUrl: returnUrl }: Conditions,
): PayPalRequest | string {
  const { amount, currency } = terms;
  const payment = { ...note, reference: paymentId, amount, currency };
  if (!hasValidPrecision(amount, currency)) return `PayPal cannot send ${amount} ${currency} unrounded.`;
  return rail.request({ operation, payment, terms, ids, retryKey, returnUrl });
}

export function deadlineOf({ approval, state, directive }: PaymentExecution, operation: Operation): number {
  const approved = directive.deadline ?? Date.parse(approval.terms.deadline);
  return (operation === 'capture' ? state.captureBy : undefined) ?? approved;
}

/** For a payment that certainly moved nothing and now never will. */
export function expire(execution: PaymentExecution, detail: string): Next {
  execution.record({ status: execution.status === 'unknown' ? 'failed' : 'expired', detail });
  return STOP;
}

export function handOver(execution: PaymentExecution, reason: string): Next {
  execution.halt(`${reason} Look for ${execution.approval.paymentId} in the PayPal account.`);
  return STOP;
}

/** A repeat could be the first call to arrive. Another batch under its key may yet show what became of it. */
function withhold(execution: PaymentExecution, reason: string): Next {
  execution.escalate(
    `It may have been sent before it was stopped, and is not repeated. ${reason} Look for ${execution.approval.paymentId} in the PayPal account.`,
  );
  return UNTIL_TOLD;
}

/** What a payment does in place of an attempt that a stop forbids. It does not expire meanwhile. */
function whileStopped(execution: PaymentExecution, conditions: Conditions): Next | undefined {
  const { ending, isWaiting } = execution.directive;
  if (ending) return withhold(execution, ending.message);
  if (isWaiting || conditions.isStopped) return UNTIL_TOLD;
  return conditions.hasPermit ? undefined : UNTIL_PERMITTED;
}

function isPastRetention({ state, approval, now }: PaymentExecution, operation: Operation): boolean {
  // An attempt lost with the database may be older than the first on record, but not older than the approval.
  const isOnRecord = state.call && (state.call.operation === 'capture' || !state.isPresumedSent);
  const keyUsedAt = isOnRecord ? state.call.firstSentAt : Date.parse(approval.terms.approvedAt);
  return now > keyUsedAt + KEY_RETENTION_MS[operation] * SAFE_SHARE_OF_RETENTION;
}

/**
 * An unanswered attempt is repeated past its deadline too, since nothing else finds out what became of it. After a stop
 * the repeat needs a renewal, as it could be the first call to arrive.
 */
function pastDeadline(execution: PaymentExecution, operation: Operation): Next | undefined {
  const { state, directive, approval } = execution;
  const canRenew = operation !== 'capture';
  const isUnanswered = state.openAttempts.length > 0 && !state.wasDeclined;
  if (isUnanswered && !(canRenew && directive.wasReleased)) return undefined;
  if (canRenew && (directive.isRenewable ?? approval.wasScheduled ?? approval.wasHeld)) return UNTIL_TOLD;
  if (isUnanswered) return withhold(execution, directive.lapse ?? '');
  if (!isInDoubt(state)) {
    const causes = ['Its deadline passed before PayPal took it.', directive.lapse, state.lastRefusal];
    return expire(execution, causes.filter(Boolean).join(' '));
  }
  return handOver(
    execution,
    state.openAttempts.length === 0
      ? 'It may have been sent before the database was restored, and its deadline has passed.'
      : 'An attempt was never answered, PayPal refused the repeats, and the deadline has passed.',
  );
}

function whilePaused(
  execution: PaymentExecution,
  operation: Operation,
  { pauses }: Conditions,
): Next | undefined {
  const { now, approval } = execution;
  const untilFreeMs = pausedUntil(pauses, approval) - now;
  const untilLateMs = deadlineOf(execution, operation) + 1 - now;
  if (untilFreeMs <= 0) return undefined;
  return { kind: 'wait', delayMs: untilLateMs > 0 ? Math.min(untilFreeMs, untilLateMs) : untilFreeMs };
}

/** The request to attempt now, or what the payment does instead: it waits, or has been ended or handed to a person. */
export function requestFor(
  execution: PaymentExecution,
  operation: Operation,
  conditions: Conditions,
): Ready | Next {
  const { state, now } = execution;
  if (isInDoubt(state) && isPastRetention(execution, operation))
    return handOver(execution, 'PayPal would no longer recognise a repeat, so asking again could pay twice.');
  const instead =
    whileStopped(execution, conditions) ??
    (now > deadlineOf(execution, operation) ? pastDeadline(execution, operation) : undefined) ??
    whilePaused(execution, operation, conditions);
  if (instead) return instead;
  const request =
    state.call?.operation === operation ? state.call.request : newRequest(execution, operation, conditions);
  if (typeof request !== 'string') return { kind: 'ready', request };
  execution.record({ status: 'failed', detail: request });
  return STOP;
}

export function startAttempt(
  execution: PaymentExecution,
  operation: Operation,
  request: PayPalRequest,
  { orderWindowMs, stopsRead }: Conditions,
): Next {
  const { state, now } = execution;
  const notAfter = state.openAttempts.length > 0 ? undefined : deadlineOf(execution, operation);
  const { terms } = execution.approval;
  const captureBy = execution.rail.needsPayer
    ? new Date((operation === 'capture' && state.captureBy) || now + orderWindowMs).toISOString()
    : undefined;
  const data = { attempt: state.attempts + 1, operation, request };
  execution.add({
    type: 'payment.attempt-started',
    data: { ...execution.subject, ...data, terms, captureBy, stopsRead },
  });
  return { kind: 'send', ...data, notAfter };
}

export function attempt(execution: PaymentExecution, operation: Operation, conditions: Conditions): Next {
  const next = requestFor(execution, operation, conditions);
  return next.kind === 'ready' ? startAttempt(execution, operation, next.request, conditions) : next;
}
