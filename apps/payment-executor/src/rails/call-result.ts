import type { PayPalIds } from '#contracts';
import type { Deferred, Failure, Movement, Order, Refused, Reply } from '#paypal-client';

/** What came of a call to PayPal. */
export type CallResult = { readonly attempt?: number } &
  /** `isAdopted` marks a resource that PayPal pointed to with "already done", which may be someone else's. */
  (
    | { readonly kind: 'movement'; readonly movement: Movement; readonly isAdopted?: boolean }
    | { readonly kind: 'uncaptured_order'; readonly order: Order }
    /** PayPal took the request, and shows no result yet. */
    | { readonly kind: 'accepted'; readonly ids: PayPalIds }
    | { readonly kind: 'unknown'; readonly detail: string }
    | Deferred
    | Refusal
    /** PayPal's batch under the payout's key is another request, so no attempt under that key acted or ever can. */
    | { readonly kind: 'absent'; readonly detail: string }
    /** PayPal took its batch, and then denied it whole. */
    | { readonly kind: 'denied'; readonly ids: PayPalIds; readonly detail: string }
    /** An answer that no further call will clear up. */
    | { readonly kind: 'unexplained'; readonly detail: string }
  );

export interface Refusal extends Refused {
  /** How many payments the refused call held. */
  readonly items?: number;
  /** Whether they were of several agents. */
  readonly isMixed?: boolean;
  /** Those that PayPal's error names. */
  readonly named?: readonly string[] | undefined;
}

/** The batch that PayPal has under a key. It also tells of payouts that were tried under that key in another call. */
export interface FoundBatch {
  readonly kind: 'batch';
  /** Undefined where PayPal said only that the key is taken. */
  readonly id: string | undefined;
  /** Of the items that it shows. */
  readonly references: readonly string[];
  /** Whether it shows enough to tell whose batch it is. */
  readonly isKnown: boolean;
  resultFor(reference: string): CallResult;
}

/** The balance of one currency is too low, or the account may not use the rail. */
export type AccountTrouble = 'balance' | 'rail';

export type Answer = CallResult | FoundBatch;

export const resultFor = (answer: Answer, reference: string): CallResult =>
  answer.kind === 'batch' ? answer.resultFor(reference) : answer;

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
