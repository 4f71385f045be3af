import type { Operation, PayPalIds } from '#contracts';
import type { PayPalRequest } from '#paypal-client';
import type { Approval } from './execution-state.js';

/** One exchange with PayPal. */
export type Step =
  | {
      readonly kind: 'send';
      readonly attempt: number;
      readonly operation: Operation;
      readonly request: PayPalRequest;
      /** By the database's clock. */
      readonly notAfter?: number;
    }
  | { readonly kind: 'read'; readonly ids: PayPalIds };

export type Next = Step | { readonly kind: 'wait'; readonly delayMs: number } | { readonly kind: 'stop' };

export interface Policy {
  readonly orderWindowMs: number;
  readonly unknownAlertMs: number;
  readonly pendingAlertMs: number;
  readonly orderReturnUrl?: string;
}

/** A step that this replica holds the lease for. */
export interface Job {
  readonly approval: Approval;
  readonly claim: string;
  readonly step: Step;
  readonly ids: PayPalIds;
}
