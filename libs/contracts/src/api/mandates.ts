import { z } from 'zod';
import { PAYMENT_STATUSES } from '../payment-status.js';
import { Actor, Amount, Instant, MANDATE_STATUSES, pageOf } from '../values.js';
import { Lifted, PaymentSum, Recall } from './stops.js';
import { Limit, TermsInForce } from './terms.js';

export const Budget = z.object({
  total: Amount,
  reserved: Amount.describe("What open payments hold, with the allowance for each payout's fee."),
  spent: Amount.describe('What payees were paid.'),
  fees: Amount.describe('What PayPal charged on top of that.'),
  remaining: Amount,
});
export type Budget = z.infer<typeof Budget>;

export const LimitUsage = z.object({
  ...Limit.shape,
  usedAmount: Amount.describe('Fees included.'),
  usedCount: z.int(),
  resetsAt: Instant.nullable().describe(
    'When the period ends, or when the oldest payment leaves a rolling one.',
  ),
});
export type LimitUsage = z.infer<typeof LimitUsage>;

/** A root mandate or a task, with the terms in force for it. */
export const Mandate = z.object({
  id: z.string(),
  ...TermsInForce.shape,
  status: z.enum(MANDATE_STATUSES).describe("For a task, an ancestor's stop shows here too."),
  budget: Budget.describe('For a superseded version: what was reserved and spent under it.'),
  limitUsage: z.array(LimitUsage).describe('For each limit that has no `per`.'),
  available: Amount.optional().describe(
    "For a task: what an ancestor has left, if that is less than the task's own.",
  ),
  stoppedAbove: z
    .object({ mandateId: z.string(), ownStatus: z.enum(MANDATE_STATUSES) })
    .optional()
    .describe("For a task under a stopped ancestor: the highest such, and the task's status without it."),
  waiting: PaymentSum.optional().describe('While it is paused: the approved payments that wait.'),
  rootId: z.string().describe('The first mandate of the line of amendments that this one belongs to.'),
  parentId: z.string().nullable(),
  task: z.string().nullable(),
  issuer: z.string().nullable(),
  supersededBy: z.string().nullable(),
  createdAt: Instant,
});
export type Mandate = z.infer<typeof Mandate>;
export const MandatePage = pageOf(Mandate);

export const OpenedTask = Mandate.extend({
  key: z.string().describe('Works for this task only, and is shown once.'),
  keyId: z.string(),
});
export type OpenedTask = z.infer<typeof OpenedTask>;

export const InFlight = z.object({
  inFlight: z
    .array(
      z.object({ id: z.string(), amount: Amount, currency: z.string(), status: z.enum(PAYMENT_STATUSES) }),
    )
    .describe(
      "The newest 1,000 approved payments that may still complete. In a stop's answer: only those that PayPal may already have.",
    ),
  inFlightCount: z.int(),
});
export type InFlight = z.infer<typeof InFlight>;

/** What every stop's answer has. */
export const StopReport = InFlight.extend({ recall: Recall });
export type StopReport = z.infer<typeof StopReport>;

export const Stopped = z.object({
  holds: z
    .array(
      z.object({
        id: z.string(),
        amount: Amount,
        currency: z.string(),
        payee: z.string(),
        cause: z.string(),
      }),
    )
    .describe('The newest 1,000.'),
  holdCount: z.int(),
  tasks: z.array(z.object({ id: z.string(), task: z.string() })).describe('The newest 1,000.'),
  taskCount: z.int(),
});
export type Stopped = z.infer<typeof Stopped>;

/** The mandate, and what registering it did or would do. */
export const Registration = Mandate.extend({
  dryRun: z.boolean(),
  isNew: z.boolean().describe('False when these terms were registered before, and nothing changes.'),
  changes: z
    .array(z.object({ field: z.string(), from: z.unknown().optional(), to: z.unknown().optional() }))
    .describe(
      'How an amendment differs from the version before. Payees are compared one by one, as `payees[id]`.',
    ),
  stopped: Stopped,
  warnings: z.array(z.string()),
});
export type Registration = z.infer<typeof Registration>;

export const StoppedMandate = Mandate.extend({
  ...StopReport.shape,
  stopped: Stopped.optional().describe('For a revocation: the holds that it ended.'),
});

export const ResumedMandate = StoppedMandate.omit({ recall: true }).extend({ lifted: Lifted });
export type ResumedMandate = z.infer<typeof ResumedMandate>;

export const Freeze = z.object({
  frozen: z.boolean(),
  since: Instant.nullable(),
  by: Actor.nullable(),
  reason: z.string().nullable(),
  waiting: PaymentSum.describe('The approved payments that wait for the freeze to be lifted.'),
  ...InFlight.shape,
});
export type Freeze = z.infer<typeof Freeze>;

export const Frozen = Freeze.extend(StopReport.shape);

export const Unfrozen = Freeze.extend({ lifted: Lifted });
export type Unfrozen = z.infer<typeof Unfrozen>;

export const IssuerJwk = z.union([
  z.object({ kty: z.literal('OKP'), crv: z.literal('Ed25519'), x: z.string() }),
  z.object({ kty: z.literal('EC'), crv: z.literal('P-256'), x: z.string(), y: z.string() }),
]);
export type IssuerJwk = z.infer<typeof IssuerJwk>;

export const Issuer = z.object({
  id: z.string().describe("The key's RFC 7638 thumbprint, and the `kid` of mandates that it signs."),
  name: z.string(),
  publicKey: IssuerJwk,
  addedAt: Instant,
  retiredAt: Instant.nullable(),
});
export type Issuer = z.infer<typeof Issuer>;
export const IssuerPage = pageOf(Issuer);

/** The budget of one mandate or task just before a decision. Its terms are those registered under its id. */
export const BudgetSnapshot = z.object({
  mandateId: z.string(),
  budget: Budget.partial({ fees: true }),
  limitUsage: z.array(LimitUsage).optional(),
});
export type BudgetSnapshot = z.infer<typeof BudgetSnapshot>;
