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

/** A payout that may be attempted as soon as a call is free. */
export interface Ready {
  readonly kind: 'ready';
  /** With its own item alone. */
  readonly request: PayPalRequest;
}

/** What is known of the database's past, by its own clock. */
export interface Restores {
  readonly recoveredAt?: number | undefined;
  /** Attempts made before this may be missing from the events. */
  readonly eventsLostAt?: number | undefined;
}

export interface Policy {
  readonly batchItems: number;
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
  /** Set for a payout that shares its batch. */
  readonly batchId: string | undefined;
}
