import { z } from 'zod';
import { Amount, Instant, RULES } from '../values.js';

export const SPEND_KEYS = [
  'agent',
  'mandate',
  'task',
  'payee',
  'intent',
  'audience',
  'day',
  'month',
] as const;
export const METADATA_PREFIX = 'metadata.';

/** Something about a payment that a person may want to know. It changes no verdict. */
export const Unusual = z.object({
  kind: z.enum([
    'first_payment',
    'account_changed',
    'above_usual_amount',
    'just_under_tier',
    'above_usual_day',
  ]),
  message: z.string().describe('The rule, with its figures.'),
});
export type Unusual = z.infer<typeof Unusual>;

/** Each also has the keys of `by`, which are null where a payment has none. */
const Group = z.looseObject({ currency: z.string(), count: z.int(), amount: z.string() });

export const SpendItem = Group.extend({ fees: Amount.describe("PayPal's, as far as it has named them.") });
export type SpendItem = z.infer<typeof SpendItem>;

export const Spend = z.object({
  from: Instant,
  to: Instant,
  timeZone: z.string(),
  by: z.array(z.string()),
  items: z.array(SpendItem).describe('What left the account, by when PayPal took it.'),
  unconverted: z.array(SpendItem).describe('With `currency`: what has no rate. It is not in `items`.'),
  refusals: z
    .array(Group.extend({ rule: z.enum(RULES), reason: z.string() }))
    .describe('By when they were decided, in the currency that was proposed.'),
  holds: z
    .array(
      Group.extend({
        approved: z.int(),
        rejected: z.int(),
        open: z.int(),
        unanswered: z.int().describe('They expired, or their agent or their mandate ended them.'),
        medianSeconds: z.int().nullable().describe('Until a person gave the last approval, or rejected it.'),
        longestSeconds: z.int().nullable(),
      }),
    )
    .describe('Single payments that waited for a person, by when they were decided.'),
  unusual: z
    .array(
      z.object({
        id: z.string(),
        agent: z.string(),
        payee: z.string(),
        amount: Amount,
        currency: z.string(),
        facts: z.array(Unusual),
      }),
    )
    .optional()
    .describe('With `unusual=true`: of the 1,000 largest payments in each currency, those that have facts.'),
});
export type Spend = z.infer<typeof Spend>;
