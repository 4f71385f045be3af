import { z } from 'zod';
import { Breach, Budget, BudgetSnapshot, Instruction, ProposalFacts, Review, Verdict } from './decision.js';
import { Outcome } from './payments.js';
import { TaskTerms, Terms } from './terms.js';
import { Actor, Amount, Instant } from './values.js';

const IssuerJwk = z.union([
  z.object({ kty: z.literal('OKP'), crv: z.literal('Ed25519'), x: z.string() }),
  z.object({ kty: z.literal('EC'), crv: z.literal('P-256'), x: z.string(), y: z.string() }),
]);

const judgement = {
  agent: z.string(),
  task: z.string().optional(),
  keyId: z.string(),
  proposal: ProposalFacts,
  /** Root first, down to the mandate that the proposal named. Empty when that is unknown. */
  standings: z.array(BudgetSnapshot),
  reasoningHash: z.string().optional(),
  evidenceHash: z.string().optional(),
};

const decision = {
  ...judgement,
  /** Also the reference that PayPal is given: 30 characters from A-Z, a-z, 0-9 and the hyphen. */
  paymentId: z.string(),
  /** The first mandate in the line of amendments, which share one budget. Absent when the mandate is unknown. */
  rootId: z.string().optional(),
  idempotency: z.object({ keyHash: z.string(), bodyHash: z.string() }),
};

const reservation = { ...decision, rootId: z.string(), instruction: Instruction };
const stop = z.object({
  mandateId: z.string(),
  rootId: z.string(),
  reason: z.string().optional(),
  by: Actor,
});
const ofPayment = { paymentId: z.string(), rootId: z.string() };

export const MANDATE_EVENTS = {
  'outlay.issuer.added.v1': z.object({
    issuerId: z.string(),
    name: z.string(),
    publicKey: IssuerJwk,
    by: Actor,
  }),
  'outlay.issuer.retired.v1': z.object({ issuerId: z.string(), by: Actor }),
  'outlay.spending.frozen.v1': z.object({ reason: z.string().optional(), by: Actor }),
  'outlay.spending.unfrozen.v1': z.object({ reason: z.string().optional(), by: Actor }),

  /** With `terms.supersedes` it retires that mandate and takes over the usage under `rootId`. */
  'outlay.mandate.registered.v1': z.object({
    mandateId: z.string(),
    rootId: z.string(),
    issuer: z.string(),
    terms: Terms,
    jws: z.string(),
    by: Actor,
  }),
  /** `terms` holds only what the task narrows; the rest is its parent's. */
  'outlay.task.opened.v1': z.object({
    mandateId: z.string(),
    rootId: z.string(),
    parentId: z.string(),
    task: z.string(),
    terms: TaskTerms,
    by: Actor,
  }),
  'outlay.mandate.paused.v1': stop,
  'outlay.mandate.resumed.v1': stop,
  'outlay.mandate.revoked.v1': stop,
  'outlay.budget.nearly-used.v1': z.object({
    mandateId: z.string(),
    rootId: z.string(),
    agent: z.string(),
    currency: z.string(),
    budget: Budget,
  }),

  /**
   * The only event on `decisions.approved`. Without `review` it is the decision and reserves the amount;
   * with `review` it releases a hold, whose amount is reserved already.
   */
  'outlay.payment.approved.v1': z.object({ ...reservation, deadline: Instant, review: Review.optional() }),
  'outlay.payment.held.v1': z.object({ ...reservation, expiresAt: Instant, approvalAbove: Amount }),
  'outlay.payment.denied.v1': z.object({ ...decision, breaches: z.array(Breach) }),
  /** Frees a hold. `breaches` is set when the mandate, and not the approver, said no. */
  'outlay.payment.rejected.v1': z.object({
    ...ofPayment,
    review: Review,
    breaches: z.array(Breach).optional(),
  }),
  'outlay.payment.hold-expired.v1': z.object(ofPayment),
  /** An outcome from the executor has been applied to the budget: see `BUDGET_USE`. */
  'outlay.payment.booked.v1': z.object({ ...ofPayment, outcome: Outcome, outcomePosition: z.int() }),
  'outlay.evidence.erased.v1': z.object({ paymentId: z.string(), reason: z.string().optional(), by: Actor }),

  /** A dry run: nothing is reserved. */
  'outlay.check.recorded.v1': z.object({
    ...judgement,
    checkId: z.string(),
    verdict: Verdict,
    breaches: z.array(Breach),
  }),
  /** One action judged against a mandate that came with the call. `rowHash` chains the rows of its batch. */
  'outlay.check.inline-recorded.v1': z.object({
    checkId: z.string(),
    fingerprint: z.string(),
    row: z.int(),
    rowHash: z.string(),
    mandateHash: z.string(),
    /** On the first row only. */
    mandate: z.record(z.string(), z.unknown()).optional(),
    action: z.record(z.string(), z.unknown()),
    verdict: Verdict,
    breaches: z.array(Breach),
    by: Actor,
  }),
};
