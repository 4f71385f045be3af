import { z } from 'zod';
import { isPayPalCurrency, PAYPAL_CURRENCIES } from '#money';
import { LIMITS } from '../limits.js';

export const Currency = z
  .string()
  .refine(isPayPalCurrency, `must be one of: ${PAYPAL_CURRENCIES.join(', ')}`);

const RATE =
  'must be a decimal string above zero, such as "0.9215", with at most 9 digits before the point and 12 after it';

const RateRequest = z.strictObject({
  from: Currency,
  to: Currency,
  rate: z
    .string({ error: RATE })
    .refine((rate) => /^\d{1,9}(\.\d{1,12})?$/.test(rate) && /[1-9]/.test(rate), RATE)
    .describe('What one of `from` is worth in `to`. It serves the other direction too.'),
  day: z.iso
    .date({ error: 'must be a day, such as "2027-01-31"' })
    .optional()
    .describe('Today in UTC by default.'),
});
export type RateRequest = z.infer<typeof RateRequest>;

/** One object and no union, so that an error names its field. */
export const RatesRequest = RateRequest.partial()
  .extend({
    rates: z
      .array(RateRequest)
      .min(1)
      .max(LIMITS.listItems)
      .optional()
      .describe('Many, in place of the one.'),
    confirm: z.boolean().optional().describe('For a rate that is more than a tenth from the last.'),
  })
  .superRefine((request, context) => {
    const isMany = request.rates !== undefined;
    for (const field of ['from', 'to', 'rate', ...(isMany ? (['day'] as const) : [])] as const)
      if (isMany === (request[field] !== undefined))
        context.addIssue({
          code: 'custom',
          path: [field],
          message: isMany ? 'cannot go with rates' : 'is required',
        });
  });
export type RatesRequest = z.infer<typeof RatesRequest>;

export const Rate = z.object({
  from: z.string(),
  to: z.string(),
  rate: z.string(),
  day: z.string(),
  version: z.int().describe('Of the record that set it.'),
});
export type Rate = z.infer<typeof Rate>;

const usableUntil = z.string().describe('The last UTC day on which payments can count at it.');

export const Rates = z.object({
  items: z.array(Rate.extend({ usableUntil })).describe('The newest for each two currencies.'),
  needed: z
    .array(z.object({ from: z.string(), to: z.string(), usableUntil: usableUntil.nullable() }))
    .describe('What the mandates in force need for their shared budgets. Null where there is no rate.'),
});
export type Rates = z.infer<typeof Rates>;

export const RatesSet = Rates.extend({ count: z.int().describe('How many were new or changed.') });
export type RatesSet = z.infer<typeof RatesSet>;
