import { z } from 'zod';
import { DocumentReference } from './documents.js';
import { Ap2Record } from './ap2.js';
import { Instruction, Outcome } from './execution.js';
import { PAYMENT_STATUSES, isFinal, type PaymentStatus } from '../payment-status.js';
import { SharedBudgetSnapshot } from './budgets.js';
import { Actor, Amount, Instant, RULES, VERDICTS } from '../values.js';
import { BudgetSnapshot } from './mandates.js';
import { Breach, Concern, PaymentText, Review, SimilarPayment } from './payments.js';
import { ProposalFacts } from './proposal.js';
import { TermsInForce, Tier } from './terms.js';
import { ProvenRecord } from './ledger.js';

export const TraceEvent = z.object({
  index: z.int(),
  id: z.string(),
  type: z.string(),
  service: z.string(),
  time: Instant,
  data: z.unknown(),
});
export type TraceEvent = z.infer<typeof TraceEvent>;

export const TraceDecision = z.object({
  verdict: z.enum(VERDICTS),
  rule: z.enum(RULES).nullable(),
  reason: z.string().nullable(),
  breaches: z.array(Breach),
  concerns: z.array(Concern).optional().describe('For a hold: why it needs a person, whatever its amount.'),
  addedAmount: Amount.optional().describe('For a hold: what earlier payments added, to pass a tier.'),
  feeAllowance: Amount.optional().describe("For a payout: what was reserved for PayPal's fee."),
  decidedAt: Instant,
  payAt: Instant.optional().describe(
    'When it is to be paid, if that is later. Limits state their use as of then.',
  ),
  agent: z.string(),
  task: z.string().nullable(),
  proposal: ProposalFacts,
  instruction: Instruction.nullable(),
  reasoningHash: z.string().nullable(),
  evidenceHash: z.string().nullable(),
  documents: z.array(DocumentReference).optional(),
  instalment: z
    .object({ total: Amount, earlier: Amount })
    .optional()
    .describe("Its invoice's total, and what other payments had taken of that."),
  ap2: Ap2Record.optional(),
});
export type TraceDecision = z.infer<typeof TraceDecision>;

export const TraceMandate = BudgetSnapshot.extend({
  task: z.string().nullable(),
  terms: TermsInForce.nullable().describe('For a task: with what it inherits.'),
});
export type TraceMandate = z.infer<typeof TraceMandate>;

const runSum = { at: Instant, count: z.int(), total: Amount };

export const TraceRun = z.object({
  id: z.string(),
  name: z.string(),
  agent: z.string(),
  by: Actor,
  mandateId: z.string(),
  currency: z.string(),
  itemCount: z.int(),
  payAt: Instant.optional(),
  retryOf: z.string().optional(),
  isDryRun: z.boolean(),
  createdAt: Instant,
  line: z.int().optional().describe('Of the item that is traced.'),
  retries: z.string().optional().describe('The payment that this item takes the place of.'),
  decision: z
    .object({
      verdict: z.enum(VERDICTS),
      ...runSum,
      refusedCount: z.int(),
      tiers: z.array(Tier),
      causes: z.array(z.string()).describe('Its breaches, shortfalls and concerns, as sentences.'),
      itemsHash: z.string().optional(),
    })
    .nullable(),
  approvals: z.array(Review.extend({ ...runSum, itemsHash: z.string(), isLast: z.boolean() })),
  end: Review.partial()
    .extend({
      status: z.enum(['completed', 'rejected', 'expired', 'stopped']),
      ...runSum,
      message: z.string().optional().describe('Why, where no person ended it.'),
      statuses: z.record(z.string(), z.int()).optional(),
    })
    .nullable()
    .describe('For a completed run, `count` and `total` are of the items that were paid.'),
});
export type TraceRun = z.infer<typeof TraceRun>;

function stageOf(status: PaymentStatus | null): number {
  const waiting = [null, 'held', 'scheduled', 'approved'].indexOf(status);
  return waiting >= 0 || status === null ? waiting : isFinal(status) ? 5 : 4;
}

/** Whether a trace with one status has yet to catch up with a payment that has the other. */
export function isEarlierStatus(status: PaymentStatus | null, other: PaymentStatus): boolean {
  return stageOf(status) < stageOf(other);
}

/** What the ledger alone can tell. */
export const LedgerTrace = z.object({
  reference: z.string(),
  paymentId: z.string().nullable().describe('Null when the reference belongs to no payment of ours.'),
  status: z.enum(PAYMENT_STATUSES).nullable(),
  decision: TraceDecision.nullable(),
  terms: TermsInForce.nullable().describe('Of the mandate or task that the proposal named.'),
  budget: BudgetSnapshot.shape.budget.nullable().describe('Its budget just before the decision.'),
  mandates: z.array(TraceMandate).describe('The same for each level, root first.'),
  review: Review.extend({
    approved: z.boolean(),
    at: Instant,
    cause: z.string().optional().describe('Set when the mandate, and no person, ended the hold.'),
    reason: z.string().optional().describe('The code of that cause.'),
  }).nullable(),
  releasedAt: Instant.optional().describe(
    'For a payment with a date, or an item: when the executor was told.',
  ),
  run: TraceRun.optional().describe('The run that the reference names, or that the payment is an item of.'),
  tiers: z.array(Tier).optional().describe('For a hold: those that it had to meet.'),
  approvals: z
    .array(Review.extend({ at: Instant }))
    .optional()
    .describe('For a hold: each one given, in order.'),
  budgets: z.array(SharedBudgetSnapshot).optional(),
  directoryPayee: z
    .object({ version: z.int(), account: z.string(), askedBy: Actor, approvedBy: Actor, approvedAt: Instant })
    .optional()
    .describe('The version of the payee that the decision used.'),
  attempts: z.array(TraceEvent),
  outcomes: z.array(Outcome.extend({ at: Instant })),
  references: z.array(z.string()).describe('Every PayPal id that the executor reported.'),
  webhooks: z.array(
    TraceEvent.extend({
      matched: z.boolean().describe('False when it shares no PayPal id with this payment.'),
    }),
  ),
  related: z.array(z.string()).describe('Other payments that records with this reference name.'),
  events: z.array(TraceEvent).describe('Everything above and more, by time.'),
  proof: z.object({
    checkpoint: z.string().nullable(),
    records: z.array(ProvenRecord),
    verified: z.boolean().describe('Whether these records match the checkpoint and their signatures.'),
    complete: z.boolean().describe('False while a record awaits its checkpoint, or past 1,000 records.'),
  }),
});
export type LedgerTrace = z.infer<typeof LedgerTrace>;

export const Trace = LedgerTrace.extend({
  ...PaymentText.shape,
  similar: z
    .array(SimilarPayment)
    .optional()
    .describe('Payments that may be for the same bill, of those that you may read, as they stand now.'),
  retriedAs: z
    .string()
    .optional()
    .describe('The payment that took the place of this item. It is not part of the proof.'),
  textVerified: z
    .boolean()
    .nullable()
    .describe("Whether the text has the decision's hashes; null when it is erased or out of reach."),
  textNotKept: z
    .literal(true)
    .optional()
    .describe(
      'The text was sent and is not stored: its agent was past its daily bound, or a restore lost it.',
    ),
});
export type Trace = z.infer<typeof Trace>;
