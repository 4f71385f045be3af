import { z } from 'zod';
import { Actor, Amount, Instant, MANDATE_STATUSES, pageOf, PAYMENT_STATUSES } from '../values.js';
import { Limit, Terms } from './terms.js';

export const Budget = z.object({ total: Amount, reserved: Amount, spent: Amount, remaining: Amount });
export type Budget = z.infer<typeof Budget>;

export const LimitUsage = z.object({
  ...Limit.shape,
  usedAmount: Amount,
  usedCount: z.int(),
  resetsAt: Instant.nullable().describe(
    'When the period ends, or when the oldest payment leaves a rolling one.',
  ),
});
export type LimitUsage = z.infer<typeof LimitUsage>;

/** A root mandate or a task, with the terms in force for it. */
export const Mandate = z.object({
  id: z.string(),
  ...Terms.shape,
  status: z.enum(MANDATE_STATUSES).describe("For a task, an ancestor's stop shows here too."),
  budget: Budget,
  limitUsage: z.array(LimitUsage),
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

const inFlight = {
  inFlight: z
    .array(
      z.object({ id: z.string(), amount: Amount, currency: z.string(), status: z.enum(PAYMENT_STATUSES) }),
    )
    .describe('Payments that were approved before the stop and may still complete; the newest 1,000.'),
  inFlightCount: z.int(),
};

export const StoppedMandate = Mandate.extend(inFlight);
export type StoppedMandate = z.infer<typeof StoppedMandate>;

export const Freeze = z.object({
  frozen: z.boolean(),
  since: Instant.nullable(),
  by: Actor.nullable(),
  reason: z.string().nullable(),
  ...inFlight,
});
export type Freeze = z.infer<typeof Freeze>;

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
