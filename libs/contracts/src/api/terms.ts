import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Amount, Instant, RAILS } from '../values.js';

const Name = z.string().min(1).max(LIMITS.nameChars);
const Names = z.array(Name).max(LIMITS.listItems);

export const Payee = z.strictObject({
  id: Name.describe('What the agent calls this payee.'),
  name: Name,
  rail: z.enum(RAILS),
  account: z
    .string()
    .min(1)
    .max(127)
    .optional()
    .describe('An e-mail address or PayPal id; optional for refunds.'),
  captures: Names.optional().describe('For refunds: the captures that may be refunded.'),
  anyCapture: z.boolean().optional(),
});
export type Payee = z.infer<typeof Payee>;

export const CALENDAR_PERIODS = ['day', 'week', 'month'] as const;

export const Limit = z.strictObject({
  period: z.enum(CALENDAR_PERIODS).optional().describe('A calendar period; weeks start on Monday.'),
  rolling: z
    .string()
    .max(32)
    .optional()
    .describe('In place of `period`: an ISO 8601 duration such as PT1H or P7D.'),
  maxAmount: Amount.optional(),
  maxCount: z.int().min(1).optional(),
});
export type Limit = z.infer<typeof Limit>;

const narrowable = {
  maxPerPayment: Amount,
  maxTotal: Amount,
  audiences: Names,
  intents: Names,
  validFrom: Instant,
  validUntil: Instant,
  limits: z.array(Limit).max(LIMITS.periodLimits).optional(),
  approvalAbove: Amount.optional(),
  requireEvidence: z.boolean().optional(),
};

export const Terms = z.strictObject({
  agent: Name.describe("The name of the agent's key."),
  currency: z.string().max(LIMITS.nameChars),
  payees: z.array(Payee).max(LIMITS.payees),
  ...narrowable,
  timeZone: Name.optional().describe('An IANA zone for calendar limits; UTC by default.'),
  supersedes: Name.optional().describe('The id of the mandate that this one amends.'),
  nonce: Name.optional().describe('Makes a new mandate out of terms that were issued before.'),
});
export type Terms = z.infer<typeof Terms>;

const PayeeIds = z
  .array(z.string({ error: "must be a payee's id: name, account and rail come from the root mandate" }))
  .max(LIMITS.payees);

/** The terms that a task narrows. What it omits is inherited. */
export const TaskTerms = z.strictObject({ ...narrowable, payees: PayeeIds }).partial();
export type TaskTerms = z.infer<typeof TaskTerms>;

export const TaskRequest = TaskTerms.extend({
  task: Name.describe('What the task is for.'),
  currency: Name.optional().describe("If given, it must be the parent's."),
});
export type TaskRequest = z.infer<typeof TaskRequest>;

export const SignedTerms = z.strictObject({ jws: z.string().min(1) });
