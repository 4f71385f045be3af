import type { Operation, PayPalIds } from '#contracts';
import type { PayPalRequest } from '#paypal-client';
import type { Approval } from './execution-state.js';
import type { Pauses } from './pauses.js';
import type { Restores } from './restores.js';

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

/** A payment that may be attempted. A payout does that once a call is free. */
export interface Ready {
  readonly kind: 'ready';
  /** For a payout, with its own item alone. */
  readonly request: PayPalRequest;
}

export interface Policy {
  readonly batchItems: number;
  readonly orderWindowMs: number;
  readonly unknownAlertMs: number;
  readonly pendingAlertMs: number;
  readonly orderReturnUrl?: string;
}

/** All that the rules know beside the payment, at one instant. */
export interface Conditions extends Policy, Restores {
  /** Spending is frozen, or the executor has halted. */
  readonly isStopped: boolean;
  /** It has lately been found to know every stop. */
  readonly hasPermit: boolean;
  readonly stopsRead: number;
  readonly pauses: Pauses;
}

/** A step that this replica holds the lease for. */
export interface Job {
  readonly approval: Approval;
  readonly claim: string;
  readonly step: Step;
  readonly ids: PayPalIds;
  /** Set for a payout whose batch may hold others. */
  readonly batchId: string | undefined;
}
