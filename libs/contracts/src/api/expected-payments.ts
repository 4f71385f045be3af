import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Actor, Amount, Instant } from '../values.js';
import { Limit } from './terms.js';

export const EXPECTED_KINDS = ['refund', 'withdrawal'] as const;
export const EXPECTED_STATUSES = ['awaiting_confirmation', 'scheduled', 'active', 'ended'] as const;

export const ExpectedLimits = z.array(Limit.omit({ per: true })).max(LIMITS.periodLimits);

/** What may leave the account without a decision, from `validFrom` up to, but not including, `validUntil`. */
export const ExpectedTerms = z.object({
  name: z.string(),
  counterparty: z.string().optional(),
  kind: z.enum(EXPECTED_KINDS).optional(),
  currency: z.string(),
  maxPerPayment: Amount,
  limits: ExpectedLimits.optional(),
  timeZone: z.string(),
  validFrom: Instant,
  validUntil: Instant,
  reason: z.string(),
});
export type ExpectedTerms = z.infer<typeof ExpectedTerms>;

export const ExpectedPayment = z.object({
  id: z.string(),
  status: z.enum(EXPECTED_STATUSES),
  ...ExpectedTerms.shape,
  by: Actor,
  statedAt: Instant,
  confirmation: z.object({ by: Actor, at: Instant }).optional(),
  ending: z.object({ endsAt: Instant, reason: z.string().optional(), by: Actor, at: Instant }).optional(),
  isWithdrawn: z.boolean().describe('It ended before it began, so it covers nothing.'),
  use: z.object({
    count: z.int(),
    amount: Amount,
    statedAfter: z.int().describe('How many of these payments were made before it was stated.'),
    limits: z
      .array(z.object({ ...Limit.omit({ per: true }).shape, usedAmount: Amount, usedCount: z.int() }))
      .describe('In the window that holds this instant, or its last one.'),
  }),
});
export type ExpectedPayment = z.infer<typeof ExpectedPayment>;
