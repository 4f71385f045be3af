import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Actor, Amount, Instant, pageOf } from '../values.js';
import { LimitUsage } from './mandates.js';
import { Rate } from './rates.js';
import { Handle, Limit } from './terms.js';

export const BudgetRequest = z.strictObject({
  name: Handle,
  currency: z.string().max(LIMITS.nameChars),
  limits: z.array(Limit).min(1).max(LIMITS.periodLimits),
  timeZone: z
    .string()
    .max(LIMITS.nameChars)
    .optional()
    .describe('An IANA zone for calendar limits; UTC by default.'),
});
export type BudgetRequest = z.infer<typeof BudgetRequest>;

const AgentUse = z.object({ agent: z.string(), usedAmount: Amount, usedCount: z.int() });

/** Limits that several mandates count against. */
export const SharedBudget = z.object({
  ...BudgetRequest.shape,
  version: z.int(),
  setBy: Actor,
  setAt: Instant,
  limitUsage: z
    .array(LimitUsage.extend({ byAgent: z.array(AgentUse).optional() }))
    .describe('Reserved plus spent, for each limit that has no `per`. A list leaves out `byAgent`.'),
});
export type SharedBudget = z.infer<typeof SharedBudget>;
export const SharedBudgetPage = pageOf(SharedBudget);

/** A shared budget just before a decision. */
export const SharedBudgetSnapshot = z.object({
  name: z.string(),
  version: z.int(),
  timeZone: z.string().optional(),
  currency: z.string().optional().describe("Where it is not the mandate's."),
  rates: z.array(Rate).optional().describe('What the payment counts at.'),
  limitUsage: z.array(LimitUsage),
});
export type SharedBudgetSnapshot = z.infer<typeof SharedBudgetSnapshot>;
