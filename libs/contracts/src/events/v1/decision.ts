import { z } from 'zod';
import { Limit } from './terms.js';
import { Actor, Amount, Instant, Rail } from './values.js';

export const Verdict = z.enum(['ALLOW', 'DENY', 'HOLD']);
export const Review = z.object({ by: Actor, note: z.string().optional() });
export const Budget = z.object({ total: Amount, reserved: Amount, spent: Amount, remaining: Amount });

export const Breach = z.object({
  rule: z.enum(['mandate', 'amount', 'payee', 'audience', 'currency', 'window', 'intent', 'evidence']),
  reason: z.string(),
  message: z.string(),
  mandateId: z.string().optional(),
  remaining: Amount.optional(),
  resetsAt: Instant.optional(),
});

export const ProposalFacts = z.object({
  mandateId: z.string(),
  amount: Amount,
  currency: z.string(),
  payee: z.string().optional(),
  audience: z.string().optional(),
  intent: z.string().optional(),
  invoice: z.string().optional(),
  captureId: z.string().optional(),
});

const LimitUsage = z.object({
  ...Limit.shape,
  usedAmount: Amount,
  usedCount: z.int(),
  resetsAt: Instant.nullable(),
});

export const BudgetSnapshot = z.object({
  mandateId: z.string(),
  budget: Budget,
  limitUsage: z.array(LimitUsage).optional(),
});

export const Instruction = z.object({
  amount: Amount,
  currency: z.string(),
  rail: Rail,
  payeeId: z.string(),
  payeeName: z.string(),
  account: z.string().optional(),
  captureId: z.string().optional(),
});
