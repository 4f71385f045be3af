import { z } from 'zod';
import { Actor } from '../v1/values.js';

const text = z.string().optional();
const texts = z.record(z.string(), z.string()).optional();

export const ACCOUNT_EVENTS = {
  /** Replaces the whole mapping from the journal's rows to the accounts of the books. */
  'outlay.accounts.set.v1': z.object({
    version: z.int(),
    mapping: z.object({
      paypal: z.string(),
      paypalByCurrency: texts,
      fees: z.string(),
      refunds: z.string(),
      suspense: z.string(),
      sales: text,
      conversions: text,
      transfers: text,
      rules: z
        .array(
          z.object({
            account: z.string(),
            payee: text,
            group: text,
            intent: text,
            category: text,
            metadata: texts,
          }),
        )
        .optional(),
      datev: z
        .object({ consultant: z.string(), client: z.string(), yearBegins: text, accountDigits: text })
        .optional(),
    }),
    by: Actor,
  }),
};
