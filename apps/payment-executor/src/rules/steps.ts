import type { Operation, PayPalIds } from '#contracts';
import type { Movement, Order, PayPalRequest } from '#paypal-client';

/** One exchange with PayPal. */
export type Step =
  | {
      readonly kind: 'send';
      readonly attempt: number;
      readonly operation: Operation;
      readonly request: PayPalRequest;
      readonly notAfter?: number;
    }
  | { readonly kind: 'read'; readonly ids: PayPalIds };

/** What came of a step. */
export type Report = { readonly attempt?: number } &
  /** `isAdopted` marks a resource that PayPal pointed to with "already done", which may be someone else's. */
  (
    | { readonly kind: 'movement'; readonly movement: Movement; readonly isAdopted?: boolean }
    | { readonly kind: 'uncaptured_order'; readonly order: Order }
    /** PayPal took the request, and shows no result yet. */
    | { readonly kind: 'accepted'; readonly ids: PayPalIds }
    | { readonly kind: 'unknown'; readonly detail: string }
    | { readonly kind: 'deferred'; readonly detail: string; readonly retryAfterMs?: number }
    | { readonly kind: 'refused'; readonly status: number; readonly code: string; readonly detail: string }
    /** An answer that no further call will clear up. */
    | { readonly kind: 'unexplained'; readonly detail: string }
  );

export type Next = Step | { readonly kind: 'wait'; readonly delayMs: number } | { readonly kind: 'stop' };

export interface Policy {
  readonly orderWindowMs: number;
  readonly unknownAlertMs: number;
  readonly pendingAlertMs: number;
  readonly orderReturnUrl?: string;
}
