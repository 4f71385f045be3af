import { z } from 'zod';
import type { EventData } from '../events/catalog.js';
import { OUTCOME_STATUSES } from '../payment-status.js';
import { Actor, Amount, Money, PayPalIds, RAILS } from '../values.js';

/** Exactly what the executor is to pay. The account and rail come from the mandate, never from the agent. */
export const Instruction = z.object({
  amount: Amount,
  currency: z.string(),
  rail: z.enum(RAILS),
  payeeId: z.string(),
  payeeName: z.string(),
  account: z.string().optional(),
  captureId: z.string().optional(),
});
export type Instruction = z.infer<typeof Instruction>;

/** Where a payment stands at PayPal. Each outcome is whole: it repeats every id known so far. */
export const Outcome = z.object({
  status: z.enum(OUTCOME_STATUSES),
  paypalIds: PayPalIds,
  approvalUrl: z.string().optional(),
  /** What PayPal charged this account on top of the amount. */
  fee: Money.optional(),
  /** For an order: what PayPal took from the payee's share. */
  payeeFee: Money.optional(),
  /** For a refund: the part of the original fee that PayPal gave back. */
  returnedFee: Money.optional(),
  /** Why, in a sentence for people. */
  detail: z.string().optional(),
  /** Set when a person settled it. */
  resolution: z.object({ by: Actor, reason: z.string() }).optional(),
});
export type Outcome = z.infer<typeof Outcome>;

/** The calls that change something at PayPal. An order takes two. */
export const OPERATIONS = ['payout', 'create_order', 'capture', 'refund'] as const;
export type Operation = (typeof OPERATIONS)[number];

/** The part of an approval that the executor acts on. */
export type ApprovedTerms = EventData<'payment.attempt-started'>['terms'];
