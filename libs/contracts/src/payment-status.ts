import type { EventType } from './events/catalog.js';

/** The statuses that the executor reports. */
export const OUTCOME_STATUSES = [
  'awaiting_payer',
  'pending',
  'unknown',
  'paid',
  'failed',
  'expired',
  'returned',
] as const;
export type OutcomeStatus = (typeof OUTCOME_STATUSES)[number];

export const PAYMENT_STATUSES = [
  'denied',
  'held',
  'scheduled',
  'approved',
  'rejected',
  ...OUTCOME_STATUSES,
] as const;
export type PaymentStatus = (typeof PAYMENT_STATUSES)[number];

export type BudgetUse = 'none' | 'reserved' | 'spent';

export const BUDGET_USE: Readonly<Record<PaymentStatus, BudgetUse>> = {
  denied: 'none',
  held: 'reserved',
  scheduled: 'reserved',
  approved: 'reserved',
  awaiting_payer: 'reserved',
  pending: 'reserved',
  unknown: 'reserved',
  paid: 'spent',
  rejected: 'none',
  failed: 'none',
  expired: 'none',
  returned: 'none',
};

/** It holds no reservation any more. Only PayPal's word that a freed payment was paid changes it again. */
export const isFinal = (status: PaymentStatus): boolean => BUDGET_USE[status] !== 'reserved';

/** It had a reservation and gave it back, so no money may be out under it. */
export const isFreed = (status: PaymentStatus): boolean =>
  BUDGET_USE[status] === 'none' && status !== 'denied';

/** It is reserved, and the executor has not heard of it. */
export const isUnreleased = (status: PaymentStatus): boolean => status === 'held' || status === 'scheduled';

/** It is approved and not final. */
export const isInFlight = (status: PaymentStatus): boolean => !isFinal(status) && !isUnreleased(status);

/** The status that each of these events gives a payment. An outcome names its own. */
export const STATUS_AFTER: Readonly<Partial<Record<EventType, PaymentStatus>>> = {
  'payment.approved': 'approved',
  'payment.held': 'held',
  'payment.scheduled': 'scheduled',
  'payment.denied': 'denied',
  'payment.rejected': 'rejected',
  'payment.hold-expired': 'expired',
};
