import { z } from 'zod';
import { Amount, Instant, Rail } from './values.js';

const Names = z.array(z.string());

export const Limit = z.strictObject({
  period: z.enum(['day', 'week', 'month']).optional(),
  rolling: z.string().optional(),
  maxAmount: Amount.optional(),
  maxCount: z.int().optional(),
});

const Payee = z.strictObject({
  id: z.string(),
  name: z.string(),
  rail: Rail,
  account: z.string().optional(),
  captures: Names.optional(),
  anyCapture: z.boolean().optional(),
});

const narrowable = {
  maxPerPayment: Amount,
  maxTotal: Amount,
  audiences: Names,
  intents: Names,
  validFrom: Instant,
  validUntil: Instant,
  limits: z.array(Limit).optional(),
  approvalAbove: Amount.optional(),
  requireEvidence: z.boolean().optional(),
};

/** Strict, because a term that is not understood may be a cap. */
export const Terms = z.strictObject({
  agent: z.string(),
  currency: z.string(),
  payees: z.array(Payee),
  ...narrowable,
  timeZone: z.string().optional(),
  supersedes: z.string().optional(),
  nonce: z.string().optional(),
});

export const TaskTerms = z.strictObject({ ...narrowable, payees: Names }).partial();
