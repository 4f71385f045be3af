import { z } from 'zod';
import { Actor, Amount, Instant, Money } from '../values.js';

export const FINDING_KINDS = [
  'out_of_register',
  'absent_at_paypal',
  'amount_differs',
  'currency_differs',
  'payee_differs',
  'paid_twice',
  'paid_though_refused',
  'reversed',
  'disputed',
  'stuck',
  'unknown_debit',
  'withdrawal',
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

/** Money that left without a decision. Only these can be expected or accepted. */
export const ACCOUNTABLE_KINDS: readonly FindingKind[] = ['out_of_register', 'unknown_debit', 'withdrawal'];

/** An explanation does not settle these: someone must expect or accept them. */
export const KINDS_TO_ACCEPT: readonly FindingKind[] = ['out_of_register', 'withdrawal'];

/** People make a finding `explained`, `accepted` or `expected`. It becomes `closed` by itself, when the records no longer show it. */
export const FINDING_STATUSES = ['open', 'explained', 'accepted', 'expected', 'closed'] as const;

export const RECORD_SOURCES = ['webhook', 'search', 'statement'] as const;
export type RecordSource = (typeof RECORD_SOURCES)[number];

/** Who stands for a debit that had no decision. */
export const AccountedFor = z.object({
  how: z.enum(['expected', 'accepted']),
  by: Actor,
  confirmedBy: Actor.optional().describe('The second person, where it took two.'),
  at: Instant,
  afterThePayment: z.boolean(),
  expectedPaymentId: z.string().optional(),
  category: z.string().describe("An acceptance's category, or an expected payment's name."),
  note: z.string().describe("An acceptance's note, or an expected payment's reason."),
});
export type AccountedFor = z.infer<typeof AccountedFor>;

export const FindingNote = z.object({
  action: z.enum(['explained', 'acceptance-proposed', 'accepted', 'acceptance-withdrawn']),
  note: z.string(),
  by: Actor,
  at: Instant,
});

/** Why the expected payment that comes closest does not cover a debit. `bound` is a field of its terms, or of one of its limits. */
export const PassedBound = z.object({
  expectedPaymentId: z.string(),
  bound: z.enum(['maxCount', 'maxAmount', 'maxPerPayment', 'currency', 'validUntil', 'validFrom']),
});
export type PassedBound = z.infer<typeof PassedBound>;

export const Finding = z.object({
  id: z.string(),
  kind: z.enum(FINDING_KINDS),
  status: z.enum(FINDING_STATUSES),
  message: z.string(),
  /** When the money moved, which places the finding in a period. */
  at: Instant,
  openedAt: Instant,
  paymentId: z.string().optional(),
  /** PayPal's transaction id. */
  reference: z.string().optional(),
  amount: Amount,
  currency: z.string(),
  counterparty: z.string().optional(),
  sources: z.array(z.enum(RECORD_SOURCES)),
  beforeGoLive: z.boolean(),
  explanation: z.object({ note: z.string(), by: Actor, at: Instant }).optional().describe('The latest.'),
  notes: z.array(FindingNote).describe('All that people have said of it, oldest first.'),
  accountedFor: AccountedFor.optional(),
  passedBound: PassedBound.optional().describe('`message` says it in words.'),
  proposedAcceptance: z
    .object({ category: z.string(), note: z.string(), by: Actor, at: Instant })
    .optional()
    .describe('It waits for a second person.'),
  closedAt: Instant.optional(),
});
export type Finding = z.infer<typeof Finding>;

export const Findings = z.object({ items: z.array(Finding) });
export type Findings = z.infer<typeof Findings>;

export const OutOfRegister = Money.extend({
  reference: z.string(),
  at: Instant,
  counterparty: z.string().nullable(),
  sources: z.array(z.enum(RECORD_SOURCES)),
  beforeGoLive: z.boolean(),
  findingId: z.string(),
  /** The note, once a person has explained it. */
  explanation: z.string().optional(),
  accountedFor: AccountedFor.optional(),
});
export type OutOfRegister = z.infer<typeof OutOfRegister>;
