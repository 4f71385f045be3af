import { mergePayouts, type PayPalRequest } from '#paypal-client';
import { startAttempt } from './attempt.js';
import { isInDoubt } from './execution-state.js';
import type { PaymentExecution } from './payment-execution.js';
import type { Next, Policy } from './steps.js';

export interface ReadyPayout {
  readonly execution: PaymentExecution;
  readonly request: PayPalRequest;
}

export interface PayoutCall {
  /** Absent for a batch that is yet to be named. */
  readonly key?: string | undefined;
  readonly members: ReadyPayout[];
}

/**
 * One that is in doubt with no attempt on record was sent, if at all, by release 1 and under its own id. A hold can come back
 * with a restore and be approved again, and then only its own id lets PayPal recognise it.
 */
export function boundKeyOf({ payoutKey, state, approval }: PaymentExecution): string | undefined {
  return payoutKey ?? (isInDoubt(state) || approval.wasHeld ? approval.paymentId : undefined);
}

/** Sorts payouts into calls, in the order of each call's first member. PayPal takes one currency in a batch. */
export function groupPayouts(ready: readonly ReadyPayout[], { batchItems }: Policy): PayoutCall[] {
  const calls: PayoutCall[] = [];
  const open = new Map<string, PayoutCall>();
  for (const payout of ready) {
    const { approval, state } = payout.execution;
    const key = boundKeyOf(payout.execution);
    const maxItems = Math.min(batchItems, state.maxItems ?? Infinity);
    const kind = key ?? `${approval.terms.currency} ${maxItems}`;
    const call = open.get(kind) ?? { key, members: [] };
    if (call.members.push(payout) === 1) calls.push(call);
    if (key === undefined && call.members.length === maxItems) open.delete(kind);
    else open.set(kind, call);
  }
  return calls;
}

/**
 * Each member's attempt holds the batch's key and its own item. PayPal acts on one request under a key, so whichever
 * members a repeat holds, none is paid twice.
 */
export function startPayouts(
  { key, members }: PayoutCall,
  newBatchId: string,
  policy: Policy,
): [PaymentExecution, Next][] {
  return members.map(({ execution, request }) => {
    const senderBatchId = key ?? (members.length === 1 ? execution.approval.paymentId : newBatchId);
    const own = request.requestId === senderBatchId ? request : mergePayouts(senderBatchId, [request]);
    return [execution, startAttempt(execution, 'payout', own, policy)];
  });
}
