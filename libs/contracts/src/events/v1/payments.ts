import { z } from 'zod';
import { Actor, Instant, Money, Rail } from './values.js';

const PayPalIds = z.object({
  payoutBatchId: z.string().optional(),
  payoutItemId: z.string().optional(),
  transactionId: z.string().optional(),
  orderId: z.string().optional(),
  captureId: z.string().optional(),
  refundId: z.string().optional(),
});

/** Where a payment stands at PayPal. Each outcome is whole: it repeats every id known so far. */
export const Outcome = z.object({
  status: z.enum(['awaiting_payer', 'pending', 'unknown', 'paid', 'failed', 'expired', 'returned']),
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

/** The part of an approval that the executor acts on. */
const ApprovedTerms = Money.extend({
  rail: Rail,
  account: z.string().optional(),
  captureId: z.string().optional(),
  approvedAt: Instant,
  deadline: Instant,
});

const ofPayment = { paymentId: z.string(), rootId: z.string() };

/** Each payment has its own stream, so a later outcome has a higher position. */
export const PAYMENT_EVENTS = {
  /** Committed before the request is sent. Until an event says otherwise, the attempt may have moved money. */
  'outlay.payment.attempt-started.v1': z.object({
    ...ofPayment,
    attempt: z.int().min(1),
    operation: z.enum(['payout', 'create_order', 'capture', 'refund']),
    request: z.object({ path: z.string(), requestId: z.string(), body: z.string() }),
    terms: ApprovedTerms,
    /** For an order: the last instant at which its capture may begin. */
    captureBy: Instant.optional(),
  }),
  /** This attempt certainly did nothing, and the payment is still open. */
  'outlay.payment.attempt-refused.v1': z.object({
    ...ofPayment,
    attempt: z.int().min(1),
    /** Throttled or never sent, as against declined. */
    isTemporary: z.boolean(),
    detail: z.string(),
  }),
  /** The database was restored after the approval, so an attempt may have been made whose record is lost. */
  'outlay.payment.attempt-presumed.v1': z.object({ ...ofPayment, recoveredAt: Instant }),
  'outlay.payment.outcome-recorded.v1': z.object({
    ...ofPayment,
    outcome: Outcome,
    /** What the approval told the executor to move, and to whom. */
    transfer: Money.extend({ account: z.string().optional() }),
    /** When PayPal says that the money moved. */
    paidAt: Instant.optional(),
  }),
  /** The executor cannot settle this payment by itself; a person must resolve it. */
  'outlay.payment.escalated.v1': z.object({
    ...ofPayment,
    reason: z.string(),
    /** Set when the executor has stopped calling PayPal about it. */
    isHalted: z.boolean().optional(),
  }),
};
