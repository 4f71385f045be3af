import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { Actor, Amount, Instant, pageOf, RULES, VERDICTS } from '../values.js';
import { RunCover } from './balance.js';
import { Approvals, Concern, Review } from './payments.js';
import { PayAt, Proposal } from './proposal.js';
import type { PaymentSum } from './stops.js';

export const RunItemRequest = Proposal.pick({
  payee: true,
  amount: true,
  invoice: true,
  invoiceTotal: true,
  memo: true,
  metadata: true,
  captureId: true,
  evidence: true,
}).extend({
  line: z
    .int()
    .min(1)
    .max(10_000_000)
    .optional()
    .describe('Its line in your file. Lines must rise. By default it is one more than the last, from 1.'),
});
export type RunItemRequest = z.infer<typeof RunItemRequest>;

export const RunRequest = Proposal.pick({
  mandateId: true,
  currency: true,
  audience: true,
  intent: true,
}).extend({
  payAt: PayAt.optional().describe(
    'To pay later, within a year: a day such as "2027-03-01" in the mandate\'s zone, or a time with a zone.',
  ),
  name: z
    .string()
    .max(LIMITS.nameChars)
    .refine((name) => /\S/.test(name) && !/\p{Cc}/u.test(name), 'must be one line of visible text')
    .describe('Such as "Instructors, March". It is used once under a mandate.'),
  items: z.array(RunItemRequest).min(1).max(LIMITS.runItems),
});
export type RunRequest = z.infer<typeof RunRequest>;

export const RUN_STATUSES = [
  'deciding',
  'denied',
  'held',
  'scheduled',
  'paying',
  'completed',
  'rejected',
  'expired',
  'stopped',
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export const RunRefusal = z.object({
  line: z.int(),
  id: z
    .string()
    .optional()
    .describe('Of its payment. A dry run makes none, nor a run that is denied as a whole.'),
  payee: z.string().optional(),
  amount: Amount,
  rule: z.enum(RULES),
  reason: z.string(),
  message: z.string(),
});
export type RunRefusal = z.infer<typeof RunRefusal>;

export const RunShortfall = z.object({
  reason: z.string().describe('`total`, `period`, `count` or `budget`.'),
  message: z.string(),
  remaining: z
    .string()
    .describe('What the cap has left: an amount, or for a limit by count a number of payments.'),
  missing: z.string().describe('By how much the run passes it, fees included.'),
});
export type RunShortfall = z.infer<typeof RunShortfall>;

export const RunCheck = z.object({
  statusMessage: z.string().describe('Whether money has moved by now, and what to do next. Read this first.'),
  id: z.string(),
  name: z.string(),
  verdict: z.enum(VERDICTS).nullable().describe('Null while it is being decided.'),
  rule: z.enum(RULES).nullable().describe('The rule that denied it as a whole.'),
  reason: z.string().nullable().describe('Why that rule failed; or for a hold, the first of `concerns`.'),
  mandateId: z.string(),
  agent: z.string(),
  currency: z.string(),
  payAt: Instant.optional(),
  itemCount: z.int().describe('All that were sent.'),
  count: z.int().describe('Those that were neither refused nor struck out.'),
  total: Amount.describe('Their sum.'),
  fees: Amount.describe("What they reserve for PayPal's fees, or have cost."),
  refusedCount: z.int(),
  refused: z.array(RunRefusal).describe('The first 1,000. A list of runs leaves them out.'),
  shortfalls: z.array(RunShortfall).describe('The caps that the items do not fit together.'),
  concerns: z.array(Concern).describe('Why it waits for a person, whatever its total.'),
});
export type RunCheck = z.infer<typeof RunCheck>;

const ReviewedItem = z.object({
  line: z.int(),
  id: z.string(),
  payee: z.string(),
  account: z.string().describe('For a refund, the capture.'),
  amount: Amount,
  invoice: z.string().optional(),
  note: z.string().optional(),
});
export type ReviewedItem = z.infer<typeof ReviewedItem>;

const sampleOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ count: z.int(), items: z.array(item).describe('The 20 largest.') });

const PayeeChange = z.object({ payee: z.string(), before: Amount.nullable(), after: Amount.nullable() });
export type PayeeChange = z.infer<typeof PayeeChange>;

export const RunReview = z.object({
  balance: RunCover.optional(),
  largest: z.array(ReviewedItem),
  likelyDuplicates: sampleOf(ReviewedItem),
  changingAccounts: sampleOf(ReviewedItem).describe('A change of their account waits for approval.'),
  firstTimeAccounts: sampleOf(ReviewedItem),
  unusual: sampleOf(ReviewedItem).describe(
    "Of the 1,000 largest: far above the payee's usual amount, or to a changed account.",
  ),
  lastRun: z
    .object({
      id: z.string(),
      name: z.string(),
      count: z.int(),
      total: Amount,
      added: sampleOf(PayeeChange),
      removed: sampleOf(PayeeChange),
      changedAmounts: sampleOf(PayeeChange),
      changedAccounts: sampleOf(PayeeChange),
    })
    .nullable()
    .describe('What differs, by payee, from the last run that was let through under this mandate.'),
});
export type RunReview = z.infer<typeof RunReview>;

export const Run = RunCheck.extend({
  status: z.enum(RUN_STATUSES),
  task: z.string().nullable(),
  audience: z.string().nullable(),
  intent: z.string().nullable(),
  createdBy: Actor,
  createdAt: Instant,
  retryOf: z.string().optional(),
  byStatus: z
    .partialRecord(z.enum(PAYMENT_STATUSES), z.object({ count: z.int(), amount: Amount }))
    .describe('Its items by their status.'),
  unclaimedCount: z.int().describe('Of the `pending` ones.'),
  itemsHash: z.string().optional().describe('While it is held: what an approval would be bound to.'),
  holdExpiresAt: Instant.optional(),
  approvals: Approvals.optional(),
  endedBy: Review.optional().describe('Who rejected or stopped it.'),
  review: RunReview.optional().describe('For people, while it is held or waits for its date.'),
});
export type Run = z.infer<typeof Run>;
export const RunPage = pageOf(Run);

/** `freed` is the items that a stop ended before the executor heard of them. */
export interface FreedRun {
  readonly run: Run;
  readonly freed: PaymentSum;
}

export const RunTakeBack = z.object({
  message: z.string(),
  count: z.int().describe('The unclaimed payouts that PayPal was asked to give back.'),
  failures: z.array(z.object({ id: z.string(), line: z.int(), message: z.string() })),
  remainingCount: z.int().describe('Those that this call had no time for. Send it again.'),
});
export type RunTakeBack = z.infer<typeof RunTakeBack>;
