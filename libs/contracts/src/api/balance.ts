import { z } from 'zod';
import { Amount, Instant, type Money } from '../values.js';

const Commitment = z.object({ count: z.int(), amount: Amount, fees: Amount });

export const CurrencyBalance = z.object({
  currency: z.string(),
  available: Amount.nullable().describe("PayPal's available balance. Null where it is not known."),
  asOf: Instant.nullable().describe('When that balance was true. PayPal can be hours behind.'),
  ageSeconds: z.int().nullable(),
  message: z.string(),
  sent: Commitment.describe('What has left the account since `asOf`, or may have.'),
  approved: Commitment,
  held: Commitment,
  scheduled: Commitment,
  needed: Amount.describe('The sum of those four, with their fees.'),
  shortOn: z
    .string()
    .nullable()
    .describe(
      'The first day on which the balance falls short, in the time zone of the mandate that pays then.',
    ),
  shortfall: Amount.nullable().describe(
    'What is missing for all of it. Null where the balance is not known.',
  ),
});
export type CurrencyBalance = z.infer<typeof CurrencyBalance>;

export const Balances = z.object({
  items: z.array(CurrencyBalance),
  unknownBecause: z.string().optional().describe('Why PayPal gave no balance.'),
});
export type Balances = z.infer<typeof Balances>;

/** Whether the balance covers one run, after all else that is approved or scheduled up to its date. */
export const RunCover = CurrencyBalance.pick({
  available: true,
  asOf: true,
  ageSeconds: true,
  message: true,
}).extend({
  isCovered: z.boolean().nullable().describe('Null where the balance is not known.'),
  shortfall: Amount.nullable(),
});
export type RunCover = z.infer<typeof RunCover>;

/** What `reconciliation` has from PayPal. */
export interface PayPalBalance {
  readonly available: readonly Money[];
  readonly asOf?: string | undefined;
  readonly unknownBecause?: string;
}

/** What `mandate-policy` knows to be leaving the account, of one kind in one quarter of an hour. */
export interface Outflow {
  readonly currency: string;
  readonly kind: 'sent' | 'approved' | 'held' | 'scheduled';
  readonly atMs: number;
  /** In its mandate's zone. */
  readonly day: string;
  readonly count: number;
  readonly cents: string;
  readonly feeCents: string;
}
