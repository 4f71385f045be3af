import { z } from 'zod';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { Actor, Amount, Instant, Money, pageOf, PayPalIds, RAILS, RULES, VERDICTS } from '../values.js';
import { DocumentReference, PaymentDocument } from './documents.js';
import { Evidence } from './proposal.js';
import { Unusual } from './spend.js';
import { PaymentStop } from './stops.js';
import { Tier } from './terms.js';

const duplicateOf = z
  .string()
  .optional()
  .describe('The earlier payment that this may repeat, if the agent may read it.');

export const Breach = z.object({
  rule: z.enum(RULES),
  reason: z.string(),
  message: z.string(),
  mandateId: z.string().optional().describe('The mandate or task whose terms were breached.'),
  remaining: Amount.optional(),
  resetsAt: Instant.optional(),
  duplicateOf,
  feeAllowance: Amount.optional().describe('Set where the amount would fit without this.'),
});
export type Breach = z.infer<typeof Breach>;

export const Review = z.object({ by: Actor, note: z.string().optional() });
export type Review = z.infer<typeof Review>;

/** Closest first. */
export const RESEMBLANCES = [
  'same_invoice',
  'similar_invoice',
  'same_document',
  'same_total',
  'same_evidence',
  'same_amount',
] as const;

/** Another payment that may be for the same bill, as it stands now. */
export const SimilarPayment = z.object({
  kind: z.enum(RESEMBLANCES),
  id: z.string(),
  status: z.enum(PAYMENT_STATUSES),
  agent: z.string(),
  amount: Amount,
  currency: z.string(),
  payee: z.string(),
  invoice: z.string().optional(),
  decidedAt: Instant,
  review: Review.optional().describe('Who approved or rejected it, and their note.'),
});
export type SimilarPayment = z.infer<typeof SimilarPayment>;

/** Why a payment waits for a person, whatever its amount. */
export const Concern = z.object({
  reason: z
    .string()
    .describe(
      'Such as `possible_duplicate`, `account_change` or `direct_debit`. An open hold may gain `suspended` and `approver_revoked`.',
    ),
  message: z.string(),
  duplicateOf,
});
export type Concern = z.infer<typeof Concern>;

const decision = {
  id: z.string(),
  verdict: z.enum(VERDICTS),
  rule: z.enum(RULES).nullable().describe('The first rule that failed.'),
  reason: z.string().nullable().describe('Why that rule failed; or for a hold, the first of `concerns`.'),
  message: z.string(),
  remaining: Amount.optional().describe('For a denial by a cap: what is left under it.'),
  resetsAt: Instant.optional().describe('For a denial by a limit over time: when it frees up.'),
  duplicateOf,
  feeAllowance: Amount.optional().describe(
    "For a payout: what is reserved for PayPal's fee. For a denial: the allowance that did not fit.",
  ),
  concerns: z.array(Concern).optional(),
  receipt: z.string().describe('The signed decision, as a compact JWS.'),
  decidedAt: Instant,
};

export const Check = z.object(decision);
export type Check = z.infer<typeof Check>;

export const Approvals = z.object({
  required: z.int().describe('How many people it takes in all.'),
  given: z.int(),
  by: z.array(Review.extend({ at: Instant })),
  tiers: z.array(z.object({ ...Tier.shape, given: z.int() })),
});
export type Approvals = z.infer<typeof Approvals>;

export const Payment = z.object({
  statusMessage: z
    .string()
    .optional()
    .describe('Whether money has moved by now, and what to do next. Read this first.'),
  ...decision,
  status: z.enum(PAYMENT_STATUSES),
  mandateId: z.string(),
  agent: z.string(),
  keyId: z.string().describe('The key that proposed it.'),
  task: z.string().nullable(),
  amount: Amount,
  currency: z.string(),
  payee: z.string().nullable(),
  payeeName: z.string().optional(),
  rail: z.enum(RAILS).optional(),
  audience: z.string().nullable(),
  intent: z.string().nullable(),
  invoice: z.string().optional(),
  invoiceTotal: Amount.optional().describe(
    'What payments for its invoice may add up to, where that is known.',
  ),
  invoiceRemaining: Amount.optional().describe(
    'What is left of that now, after all that is paid or reserved.',
  ),
  documents: z.array(DocumentReference).optional(),
  repeats: z.string().optional(),
  payAt: Instant.optional().describe('When it is to be paid, if that is later than its decision.'),
  runId: z.string().optional(),
  line: z.int().optional().describe('Its place in its run.'),
  retries: z.string().optional().describe('The failed or returned payment that this takes the place of.'),
  retriedAs: z.string().optional().describe('The payment that took the place of this one.'),
  similar: z
    .array(SimilarPayment)
    .optional()
    .describe('For a hold or a denial: payments that may be for the same bill, of those that you may read.'),
  unusual: z.array(Unusual).optional().describe('For people, while it is held. These change no verdict.'),
  memo: z.string().optional(),
  captureId: z.string().optional().describe('For a refund: the capture that it returns.'),
  metadata: z.record(z.string(), z.string()).optional(),
  openMandateId: z.string().optional().describe('The open AP2 mandate that it was proposed under.'),
  payeeVersion: z.int().optional().describe('For a payee of the directory.'),
  references: z.array(z.string()).describe('Every PayPal id so far.'),
  paypalIds: PayPalIds.describe('The same ids, by kind.'),
  approvalUrl: z.string().optional().describe('For an order: where the payer approves it at PayPal.'),
  fee: Money.optional(),
  isUnclaimed: z.boolean().optional().describe('For a `pending` payout: its payee has yet to claim it.'),
  statusDetail: z.string().optional(),
  stop: PaymentStop.optional().describe('The stop that it waits for, or that ended it.'),
  holdExpiresAt: Instant.optional(),
  approvals: Approvals.optional().describe('For a payment that was held.'),
  review: Review.optional().describe('Who approved or rejected a held payment.'),
});
export type Payment = z.infer<typeof Payment>;
export const PaymentPage = pageOf(Payment);

export const StatusChange = z.object({
  id: z
    .string()
    .describe('Of the event in the ledger. After a restore a change may come again, under the same id.'),
  paymentId: z.string(),
  status: z.enum(PAYMENT_STATUSES),
  at: Instant,
  position: z.int().describe('Of two changes to one payment, the later has the higher position.'),
  agent: z.string(),
  amount: Amount,
  currency: z.string(),
  payee: z.string().nullable(),
  invoice: z.string().optional(),
  runId: z.string().optional(),
});
export type StatusChange = z.infer<typeof StatusChange>;

export const StatusChanges = z.object({
  items: z.array(StatusChange),
  next: z.string().describe('The cursor to resume from, even when there are no items.'),
});
export type StatusChanges = z.infer<typeof StatusChanges>;

/** The free text of a proposal. Its hashes in the decision are SHA-256 of the salt followed by canonical JSON. */
export const PaymentText = z.object({
  reasoning: z.string().nullable(),
  evidence: z.array(Evidence).describe('The texts that were quoted.'),
  documents: z.array(PaymentDocument).optional(),
  ap2: z.string().optional().describe('The AP2 chain, as it was sent.'),
  salt: z.string().nullable(),
  erased: z.boolean(),
});
export type PaymentText = z.infer<typeof PaymentText>;

export const Summary = z.object({
  from: Instant,
  spending: z.array(z.object({ day: z.string(), currency: z.string(), amount: Amount, count: z.int() })),
  refusals: z.array(z.object({ rule: z.enum(RULES), count: z.int() })),
});
export type Summary = z.infer<typeof Summary>;
