import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Amount, Instant, RAILS } from '../values.js';

const Name = z.string().min(1).max(LIMITS.nameChars);
const Names = z.array(Name).max(LIMITS.listItems);

const ONE_LINE = /^(?!\.+$)[^\s\p{C}](?:[^\p{C}\p{Zl}\p{Zp}]*[^\s\p{C}])?$/u;

/** A name that stands in URLs and terminals. Its pattern is not published, since Python's clients refuse a schema with `\p`. */
export const Handle = Name.refine((name) => ONE_LINE.test(name), {
  error: 'must be one line of visible characters, with no space at either end',
});
export const Groups = z.array(Handle).max(LIMITS.groups);

export const Payee = z.strictObject({
  id: Name.describe('What the agent calls this payee.'),
  name: Name,
  rail: z.enum(RAILS),
  account: z
    .string()
    .min(1)
    .max(127)
    .optional()
    .describe('An e-mail address or PayPal id. A refund has none.'),
  captures: Names.optional().describe('For refunds: the captures that may be refunded.'),
  anyCapture: z.boolean().optional(),
});
export type Payee = z.infer<typeof Payee>;

export const CALENDAR_PERIODS = ['day', 'week', 'month', 'quarter', 'year'] as const;

export const Limit = z.strictObject({
  period: z.enum(CALENDAR_PERIODS).optional().describe('A calendar period; weeks start on Monday.'),
  rolling: z
    .string()
    .max(32)
    .optional()
    .describe('In place of `period`: an ISO 8601 duration such as PT1H or P7D.'),
  maxAmount: Amount.optional(),
  maxCount: z.int().min(1).optional(),
  per: z
    .enum(['payee', 'capture'])
    .optional()
    .describe('Counts each payee, or each refunded capture, by itself. Without a span it is for all time.'),
});
export type Limit = z.infer<typeof Limit>;

export const Tier = z.strictObject({
  above: Amount,
  count: z.int().min(1).max(LIMITS.approvers).describe('How many different people must approve.'),
  groups: Groups.min(1).optional().describe('Each must be in one of these.'),
  within: z
    .string()
    .max(32)
    .optional()
    .describe(
      'An ISO 8601 duration. What the payee was allowed in that time is added to the amount. Without it, that is what ' +
        'the account got in 24 hours without a person; PT0S adds nothing.',
    ),
});
export type Tier = z.infer<typeof Tier>;

const narrowable = {
  maxPerPayment: Amount,
  maxTotal: Amount,
  audiences: Names,
  intents: Names,
  validFrom: Instant,
  validUntil: Instant,
  limits: z.array(Limit).max(LIMITS.periodLimits).optional(),
  approvalAbove: Amount.optional(),
  requireEvidence: z
    .union([z.boolean(), z.literal('document')], { error: 'must be true, false or "document"' })
    .optional(),
  allowMemos: z.boolean().optional().describe("Lets a proposal's `memo` reach the payee."),
  payeeGroups: Groups.optional().describe("Allows the directory's approved payees in these groups."),
  approvals: z
    .array(Tier)
    .max(LIMITS.tiers)
    .optional()
    .describe('Every tier that an amount passes must be met.'),
};

export const Terms = z.strictObject({
  name: Handle.optional().describe('Wherever an id is accepted, this means the version in force.'),
  agent: Name.describe("The name of the agent's key."),
  currency: z.string().max(LIMITS.nameChars),
  payees: z.array(Payee).max(LIMITS.payees),
  ...narrowable,
  timeZone: Name.optional().describe('An IANA zone for calendar limits; UTC by default.'),
  budgets: z
    .array(Handle)
    .max(LIMITS.sharedBudgets)
    .optional()
    .describe('Shared budgets that payments count against too.'),
  holdFor: z.string().max(32).optional().describe('How long a hold waits, as an ISO 8601 duration.'),
  repeatWindow: z
    .string()
    .max(32)
    .optional()
    .describe('How long the same amount to the same account needs an invoice or `repeats`; PT1H by default.'),
  requireAp2: z
    .strictObject({ issuers: z.array(Name).min(1).max(LIMITS.ap2Issuers) })
    .optional()
    .describe('Each payment needs an AP2 mandate from one of these issuers as well.'),
  supersedes: Name.optional().describe('The id or name of the mandate that this one amends.'),
  nonce: Name.optional().describe('Makes a new mandate out of terms that were issued before.'),
});
export type Terms = z.infer<typeof Terms>;

/** With `payeeGroups`, `payees` may be left out. */
export const NewTerms = Terms.partial({ payees: true });

const PayeeIds = z
  .array(z.string({ error: "must be a payee's id: name, account and rail come from the root mandate" }))
  .max(LIMITS.payees);

/** The terms that a task narrows. What it omits is inherited. */
export const TaskTerms = z
  .strictObject({
    ...narrowable,
    payees: PayeeIds,
    captures: Names.describe('The only captures that it may refund.'),
  })
  .partial();
export type TaskTerms = z.infer<typeof TaskTerms>;

/** A mandate's terms, or a task's with what it inherits. */
export const TermsInForce = Terms.extend({
  payeeIds: z
    .array(z.string())
    .optional()
    .describe("For a task: the directory's payees that it is narrowed to."),
  captures: z.array(z.string()).optional().describe('For a task: the only captures that it may refund.'),
  approvals: z.array(Tier).optional(),
});
export type TermsInForce = z.infer<typeof TermsInForce>;

export const TaskRequest = TaskTerms.extend({
  task: Name.describe('What the task is for.'),
  currency: Name.optional().describe("If given, it must be the parent's."),
});
export type TaskRequest = z.infer<typeof TaskRequest>;

export const SignedTerms = z.strictObject({ jws: z.string().min(1) });
