import type { Operation } from '#contracts';
import { hasValidPrecision } from '#money';
import {
  captureRequest,
  isPayPalId,
  KEY_RETENTION_MS,
  orderRequest,
  payoutRequest,
  refundRequest,
  type PayPalRequest,
} from '#paypal-client';
import type { Next, Policy } from './steps.js';
import type { Turn } from './turn.js';

/** Resending stops well short of PayPal's retention, so that clocks need not agree. */
const SAFE_SHARE_OF_RETENTION = 0.9;
export const STOP: Next = { kind: 'stop' };

/** The request, or why none can be made. */
function newRequest(
  { approval: { paymentId, terms }, ids }: Turn,
  operation: Operation,
  policy: Policy,
): PayPalRequest | string {
  const { amount, currency, account, captureId = '' } = terms;
  const payment = { reference: paymentId, amount, currency };
  if (!hasValidPrecision(amount, currency)) return `PayPal cannot send ${amount} ${currency} unrounded.`;
  if (operation === 'refund')
    return isPayPalId(captureId) ? refundRequest(payment, captureId) : 'The captureId is not a PayPal id.';
  if (operation === 'capture') return captureRequest(paymentId, ids.orderId ?? '');
  if (account === undefined) return 'The mandate names no account for this payee.';
  return operation === 'payout'
    ? payoutRequest(payment, account)
    : orderRequest(payment, account, policy.orderReturnUrl);
}

export function deadlineOf({ approval, progress }: Turn, operation: Operation): number {
  return (operation === 'capture' ? progress.captureBy : undefined) ?? Date.parse(approval.terms.deadline);
}

/** For a payment that certainly moved nothing and now never will. */
export function lapse(turn: Turn, detail: string): Next {
  turn.record({ status: turn.status === 'unknown' ? 'failed' : 'expired', detail });
  return STOP;
}

/** Why a call that may already have acted must not be repeated. */
function reasonNotToRepeat(turn: Turn, operation: Operation): string | undefined {
  const { call, openAttempts, wasDeclined } = turn.progress;
  const isLate = turn.now > deadlineOf(turn, operation);
  // An attempt lost with the database may be older than the first on record, but not older than the approval.
  const keyUsedAt =
    call?.operation === 'capture' ? call.firstSentAt : Date.parse(turn.approval.terms.approvedAt);
  if (turn.now > keyUsedAt + KEY_RETENTION_MS[operation] * SAFE_SHARE_OF_RETENTION) {
    return 'PayPal would no longer recognise a repeat, so asking again could pay twice.';
  }
  if (isLate && openAttempts.length === 0)
    return 'It may have been sent before the database was restored, and its deadline has passed.';
  if (isLate && wasDeclined)
    return 'An attempt was never answered, PayPal refused the repeats, and the deadline has passed.';
  return undefined;
}

/** Starts an attempt, unless it is too late for one. */
export function attempt(turn: Turn, operation: Operation, policy: Policy): Next {
  const { progress, now } = turn;
  const isRepeat = progress.openAttempts.length > 0;
  const deadline = deadlineOf(turn, operation);
  if (isRepeat || progress.isPresumedSent) {
    const reason = reasonNotToRepeat(turn, operation);
    if (reason) {
      turn.halt(`${reason} Look for ${turn.approval.paymentId} in the PayPal account.`);
      return STOP;
    }
  } else if (now > deadline) {
    return lapse(turn, 'Its deadline passed before PayPal took it.');
  }
  const request =
    progress.call?.operation === operation ? progress.call.request : newRequest(turn, operation, policy);
  if (typeof request === 'string') {
    turn.record({ status: 'failed', detail: request });
    return STOP;
  }
  const { terms } = turn.approval;
  const captureBy =
    terms.rail === 'order'
      ? new Date(progress.captureBy ?? now + policy.orderWindowMs).toISOString()
      : undefined;
  const data = { attempt: progress.attempts + 1, operation, request };
  turn.add({
    type: 'outlay.payment.attempt-started.v1',
    data: { ...turn.subject, ...data, terms, captureBy },
  });
  return { kind: 'send', ...data, notAfter: isRepeat ? undefined : deadline };
}
