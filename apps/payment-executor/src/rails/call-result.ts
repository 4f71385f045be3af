import type { PayPalIds } from '#contracts';
import type { Failure, Movement, Order, Refused, Reply } from '#paypal-client';

/** What came of a call to PayPal. */
export type CallResult = { readonly attempt?: number } &
  /** `isAdopted` marks a resource that PayPal pointed to with "already done", which may be someone else's. */
  (
    | { readonly kind: 'movement'; readonly movement: Movement; readonly isAdopted?: boolean }
    | { readonly kind: 'uncaptured_order'; readonly order: Order }
    /** PayPal took the request, and shows no result yet. */
    | { readonly kind: 'accepted'; readonly ids: PayPalIds }
    | { readonly kind: 'unknown'; readonly detail: string }
    | {
        readonly kind: 'deferred';
        readonly detail: string;
        readonly retryAfterMs?: number;
        readonly isThrottled?: boolean;
      }
    | {
        readonly kind: 'refused';
        readonly status: number;
        readonly code: string;
        readonly detail: string;
        /** How many payments the refused call held. */
        readonly items?: number;
      }
    /** An answer that no further call will clear up. */
    | { readonly kind: 'unexplained'; readonly detail: string }
  );

export const ofMovement = (movement: Movement): CallResult => ({ kind: 'movement', movement });

export function resultOf<Value>(reply: Reply<Value>, read: (value: Value) => CallResult): CallResult {
  if (reply.kind === 'ok') return read(reply.value);
  // Something was paid under our invoice id, and PayPal has no call that finds it.
  return reply.kind === 'refused' && reply.code === 'DUPLICATE_INVOICE_ID'
    ? { kind: 'unexplained', detail: reply.detail }
    : reply;
}

/** "Already done" is never a failure. If what was done cannot be read, the outcome is unknown. */
export function unread(refusal: Refused, read: Failure): CallResult {
  return { kind: 'unknown', detail: `${refusal.detail}. Reading the result failed: ${read.detail}` };
}
