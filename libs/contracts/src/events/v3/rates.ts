import { z } from 'zod';
import { Actor, Amount, Instant } from '../v1/values.js';
import { MANDATE_EVENTS as V2 } from '../v2/mandates.js';

/** On this UTC day, one of `from` is worth `rate` of `to`. */
const Rate = z.object({ from: z.string(), to: z.string(), rate: Amount, day: z.string() });

const V2_BUDGET = V2['outlay.payment.hold-amended.v1'].shape.budgets.element;

/** A shared budget just before a decision. Only one in another currency than the mandate states its own. */
export const SharedBudget = V2_BUDGET.extend({
  currency: z.string().optional(),
  /** What leads from the mandate's currency to it, each with the `version` that set it. Absent if none was usable. */
  rates: z.array(Rate.extend({ version: z.int() })).optional(),
});

export const RATE_EVENTS = {
  /** Each takes the place of any for the same two currencies and day. */
  'outlay.rates.set.v1': z.object({ version: z.int(), rates: z.array(Rate), by: Actor }),
  'outlay.payment.hold-amended.v2': V2['outlay.payment.hold-amended.v1'].extend({
    budgets: z.array(SharedBudget),
  }),
  /** A payment has taken a limit of a root mandate, or of the shared budget `budget`, across the line. The use includes it. */
  'outlay.limit.nearly-used.v1': z.object({
    rootId: z.string(),
    mandateId: z.string(),
    agent: z.string(),
    budget: z.string().optional(),
    currency: z.string(),
    limit: V2_BUDGET.shape.limitUsage.element,
    at: Instant,
  }),
};
