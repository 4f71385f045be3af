import { z } from 'zod';
import * as v1 from '../v1/decision.js';
import { MANDATE_EVENTS as V1 } from '../v1/mandates.js';
import { Actor, Amount, Instant } from '../v1/values.js';
import { Ap2Record } from './ap2.js';
import { Limit, TaskTerms, Terms, Tier } from './terms.js';

const LimitUsage = z.object({
  ...Limit.shape,
  usedAmount: Amount,
  usedCount: z.int(),
  resetsAt: Instant.nullable(),
});

/** A shared budget just before the decision. */
const SharedBudget = z.object({
  name: z.string(),
  version: z.int(),
  timeZone: z.string().optional(),
  limitUsage: z.array(LimitUsage),
});

/** The payee as the directory had it at `at`, by the database's clock. Only the mandate's own groups are named. */
const Listing = z.object({
  version: z.int(),
  status: z.enum(['approved', 'pending', 'suspended']),
  groups: z.array(z.string()),
  at: Instant,
});

const judgement = {
  proposal: v1.ProposalFacts.extend({
    metadata: z.record(z.string(), z.string()).optional(),
    memo: z.string().optional(),
    ap2Checkout: z.string().optional(),
  }),
  standings: z.array(v1.BudgetSnapshot.extend({ limitUsage: z.array(LimitUsage).optional() })),
  budgets: z.array(SharedBudget).optional(),
  listing: Listing.optional(),
  ap2: Ap2Record.optional(),
};

/** `groups` are the approver's, as far as the hold's tiers name them. */
const Review = v1.Review.extend({ groups: z.array(z.string()).optional() });
const ofPayment = { paymentId: z.string(), rootId: z.string() };

export const MANDATE_EVENTS = {
  /** `previousId` is the version that `terms.supersedes` meant, where that is a name. */
  'outlay.mandate.registered.v2': V1['outlay.mandate.registered.v1'].extend({
    terms: Terms,
    previousId: z.string().optional(),
  }),
  'outlay.task.opened.v2': V1['outlay.task.opened.v1'].extend({ terms: TaskTerms }),
  /** With `review` it is the last approval of a hold, and `approvers` names all who gave one. */
  'outlay.payment.approved.v2': V1['outlay.payment.approved.v1'].extend({
    ...judgement,
    review: Review.optional(),
    approvers: z.array(Actor).optional(),
  }),
  /** Without `tiers`, any one approver will do. */
  'outlay.payment.held.v2': V1['outlay.payment.held.v1'].extend({
    ...judgement,
    tiers: z.array(Tier).optional(),
  }),
  'outlay.payment.denied.v2': V1['outlay.payment.denied.v1'].extend(judgement),
  'outlay.check.recorded.v2': V1['outlay.check.recorded.v1'].extend(judgement),
  /** An approval that is not the last. */
  'outlay.payment.approval-given.v1': z.object({ ...ofPayment, review: Review }),
  /** The new terms of `mandateId` ask more of a hold. `tiers` are all that it has now; `budgets` those that it newly counts against. */
  'outlay.payment.hold-amended.v1': z.object({
    ...ofPayment,
    mandateId: z.string(),
    tiers: z.array(Tier),
    budgets: z.array(SharedBudget),
  }),
  /** Creates a shared budget, or replaces its limits. */
  'outlay.budget.set.v1': z.object({
    name: z.string(),
    version: z.int(),
    currency: z.string(),
    limits: z.array(Limit),
    timeZone: z.string().optional(),
    by: Actor,
  }),
};
