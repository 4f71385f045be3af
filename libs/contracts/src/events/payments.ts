import { z } from 'zod';
import { Actor, Instant, Money, OUTCOME_STATUSES, PayPalIds } from '../values.js';

/** Where a payment stands at PayPal. Each outcome is whole: it repeats every id known so far. */
export const Outcome = z.object({
  status: z.enum(OUTCOME_STATUSES),
  paypalIds: PayPalIds,
  approvalUrl: z.string().optional(),
  fee: Money.optional(),
  /** Why, in a sentence for people. */
  detail: z.string().optional(),
  /** Set when a person settled it. */
  resolution: z.object({ by: Actor, reason: z.string() }).optional(),
});
export type Outcome = z.infer<typeof Outcome>;

const ofPayment = { paymentId: z.string(), rootId: z.string() };

/** Each payment has its own stream, so a later outcome has a higher position. */
export const PAYMENT_EVENTS = {
  'outlay.payment.outcome-recorded.v1': z.object({
    ...ofPayment,
    outcome: Outcome,
    /** What the approval told the executor to move, and to whom. */
    transfer: Money.extend({ account: z.string().optional() }),
    /** When PayPal says that the money moved. */
    paidAt: Instant.optional(),
  }),
  /** The executor cannot settle this payment by itself; a person must resolve it. */
  'outlay.payment.escalated.v1': z.object({ ...ofPayment, reason: z.string() }),
};
