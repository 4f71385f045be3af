import { z } from 'zod';
import * as v1 from '../v1/terms.js';
import { Amount } from '../v1/values.js';

const Names = z.array(z.string());

export const Limit = v1.Limit.extend({
  period: z.enum(['day', 'week', 'month', 'quarter', 'year']).optional(),
  per: z.enum(['payee', 'capture']).optional(),
});

export const Tier = z.strictObject({
  above: Amount,
  count: z.int(),
  groups: Names.optional(),
  within: z.string().optional(),
});

const narrowable = {
  limits: z.array(Limit).optional(),
  payeeGroups: Names.optional(),
  approvals: z.array(Tier).optional(),
  allowMemos: z.boolean().optional(),
};

export const Terms = v1.Terms.extend({
  ...narrowable,
  name: z.string().optional(),
  budgets: Names.optional(),
  holdFor: z.string().optional(),
  requireAp2: z.strictObject({ issuers: Names }).optional(),
});

export const TaskTerms = v1.TaskTerms.extend({ ...narrowable, captures: Names.optional() });
