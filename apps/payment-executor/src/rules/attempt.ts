import type { Operation } from '#contracts';
import { hasValidPrecision } from '#money';
import { KEY_RETENTION_MS, type PayPalRequest } from '#paypal-client';
import { isInDoubt } from './execution-state.js';
import type { Next, Policy } from './steps.js';
import type { PaymentExecution } from './payment-execution.js';

/** Resending stops well short of PayPal's retention, so that clocks need not agree. */
const SAFE_SHARE_OF_RETENTION = 0.9;
export const STOP: Next = { kind: 'stop' };

/** The request, or why none can be made. */
function newRequest(
  { approval: { paymentId, terms, note }, ids, rail }: PaymentExecution,
  operation: Operation,
  policy: Policy,
): PayPalRequest | string {
  const { amount, currency } = terms;
  const payment = { ...note, reference: paymentId, amount, currency };
  if (!hasValidPrecision(amount, currency)) return `PayPal cannot send ${amount} ${currency} unrounded.`;
  return rail.request({ operation, payment, terms, ids, returnUrl: policy.orderReturnUrl });
}

export function deadlineOf({ approval, state }: PaymentExecution, operation: Operation): number {
  return (operation === 'capture' ? state.captureBy : undefined) ?? Date.parse(approval.terms.deadline);
}

/** For a payment that certainly moved nothing and now never will. */
export function expire(execution: PaymentExecution, detail: string): Next {
  execution.record({ status: execution.status === 'unknown' ? 'failed' : 'expired', detail });
  return STOP;
}

/** Why a call that may already have acted must not be repeated. */
function reasonNotToRepeat(execution: PaymentExecution, operation: Operation): string | undefined {
  const { call, openAttempts, wasDeclined } = execution.state;
  const isLate = execution.now > deadlineOf(execution, operation);
  // An attempt lost with the database may be older than the first on record, but not older than the approval.
  const keyUsedAt =
    call?.operation === 'capture' ? call.firstSentAt : Date.parse(execution.approval.terms.approvedAt);
  if (execution.now > keyUsedAt + KEY_RETENTION_MS[operation] * SAFE_SHARE_OF_RETENTION) {
    return 'PayPal would no longer recognise a repeat, so asking again could pay twice.';
  }
  if (isLate && openAttempts.length === 0)
    return 'It may have been sent before the database was restored, and its deadline has passed.';
  if (isLate && wasDeclined)
    return 'An attempt was never answered, PayPal refused the repeats, and the deadline has passed.';
  return undefined;
}

/** The request to attempt. Without one it is too late, or none can be made, and the payment has been ended or halted. */
export function requestFor(
  execution: PaymentExecution,
  operation: Operation,
  policy: Policy,
): PayPalRequest | undefined {
  const { state, now } = execution;
  if (isInDoubt(state)) {
    const reason = reasonNotToRepeat(execution, operation);
    if (reason) return void handOver(execution, reason);
  } else if (now > deadlineOf(execution, operation)) {
    return void expire(execution, 'Its deadline passed before PayPal took it.');
  }
  const request =
    state.call?.operation === operation ? state.call.request : newRequest(execution, operation, policy);
  if (typeof request !== 'string') return request;
  execution.record({ status: 'failed', detail: request });
  return undefined;
}

export function handOver(execution: PaymentExecution, reason: string): Next {
  execution.halt(`${reason} Look for ${execution.approval.paymentId} in the PayPal account.`);
  return STOP;
}

export function startAttempt(
  execution: PaymentExecution,
  operation: Operation,
  request: PayPalRequest,
  policy: Policy,
): Next {
  const { state, now } = execution;
  const notAfter = state.openAttempts.length > 0 ? undefined : deadlineOf(execution, operation);
  const { terms } = execution.approval;
  const captureBy = execution.rail.needsPayer
    ? new Date(state.captureBy ?? now + policy.orderWindowMs).toISOString()
    : undefined;
  const data = { attempt: state.attempts + 1, operation, request };
  execution.add({
    type: 'payment.attempt-started',
    data: { ...execution.subject, ...data, terms, captureBy },
  });
  return { kind: 'send', ...data, notAfter };
}

export function attempt(execution: PaymentExecution, operation: Operation, policy: Policy): Next {
  const request = requestFor(execution, operation, policy);
  return request ? startAttempt(execution, operation, request, policy) : STOP;
}
