import { z } from 'zod';
import { LIMITS } from '../limits.js';

/** A person's word on a payment that the executor cannot settle. */
export const Resolution = z.strictObject({
  outcome: z
    .enum(['paid', 'failed', 'returned'])
    .describe('What PayPal shows. All but `paid` free the budget.'),
  reference: z
    .string()
    .regex(/^[\w-]{1,64}$/, { error: 'must be a PayPal id: letters and digits, without spaces' })
    .optional()
    .describe("PayPal's id: a payout's transaction id, a capture id or a refund id."),
  reason: z
    .string()
    .max(LIMITS.noteChars)
    .regex(/\S/, { error: 'must say how the outcome was established' })
    .describe('How the outcome was established. It is chained in the ledger.'),
});
export type Resolution = z.infer<typeof Resolution>;
