import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Amount, Instant, RULES, VERDICTS } from '../values.js';
import { NewTerms } from './terms.js';

export const BacktestRequest = z.strictObject({
  terms: NewTerms,
  mandateId: z.string().max(LIMITS.nameChars).describe('Whose history to replay: an id or a name.'),
  from: Instant.optional().describe(
    "That version's first moment by default. An earlier one takes in earlier versions.",
  ),
  to: Instant.optional().describe("Included. That version's last moment by default."),
  countChecks: z
    .boolean()
    .optional()
    .describe(
      'Treat each check that would pass as a payment, which uses up the caps. For an agent in shadow.',
    ),
});
export type BacktestRequest = z.infer<typeof BacktestRequest>;

const Answer = z.object({
  verdict: z.enum(VERDICTS),
  rule: z.enum(RULES).nullable(),
  reason: z.string().nullable(),
});
const Counts = z.object({ ALLOW: z.int(), HOLD: z.int(), DENY: z.int() });

export const Backtest = z.object({
  mandateId: z.string(),
  from: Instant,
  to: Instant,
  counts: Counts.describe('Under the draft.'),
  recordedCounts: Counts,
  changed: z
    .array(
      z.object({
        id: z.string(),
        decidedAt: Instant,
        amount: Amount,
        currency: z.string(),
        payee: z.string().nullable(),
        old: Answer,
        new: Answer,
      }),
    )
    .describe('The first 1,000 whose verdict or rule differs.'),
  changedCount: z.int(),
  notJudged: z
    .array(z.object({ id: z.string(), rule: z.enum(RULES), message: z.string() }))
    .describe('The first 1,000 for which a rule lacked what it needs. They are counted by the other rules.'),
  notJudgedCount: z.int(),
});
export type Backtest = z.infer<typeof Backtest>;
