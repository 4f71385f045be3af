import { z } from 'zod';
import * as v1 from '../v1/decision.js';
import { MANDATE_EVENTS as V1 } from '../v1/mandates.js';
import { Actor, Amount, Instant, Money } from '../v1/values.js';
import { MANDATE_EVENTS as V2 } from '../v2/mandates.js';
import { TaskTerms, Terms } from '../v2/terms.js';
import { SharedBudget } from './rates.js';

const check = V2['outlay.check.recorded.v2'].shape;

/** `fees` is absent where the decision was made before fees counted, as in the approval of an older hold. */
const Budget = v1.Budget.extend({ fees: Amount.optional() });

export const Breach = v1.Breach.extend({
  duplicateOf: z.string().optional(),
  feeAllowance: Amount.optional(),
});

/** Why a payment waits for a person, whatever its amount. */
export const Concern = z.object({
  reason: z.string(),
  message: z.string(),
  duplicateOf: z.string().optional(),
});

/** An earlier payment that may be for the same bill. The agent gets this event as its receipt, so the id is hashed. */
const Resemblance = z.object({
  kind: z.enum([
    'same_invoice',
    'similar_invoice',
    'same_document',
    'same_total',
    'same_evidence',
    'same_amount',
  ]),
  decidedAt: Instant,
  idHash: z.string(),
});

const judgement = {
  /** An e-invoice supplies `invoice` and `invoiceTotal` where they were left out, and the day for a `payAt` of `due`. */
  proposal: check.proposal.extend({
    repeats: z.string().optional(),
    payAt: z.string().optional(),
    invoiceTotal: Amount.optional(),
  }),
  /** The files among its evidence, which `evidenceHash` does not cover. */
  documents: z
    .array(
      z.object({
        id: z.string(),
        sha256: z.string(),
        /** For an e-invoice: a hash of its seller and its number, and what it says was paid before. */
        invoiceKey: z.string().optional(),
        prepaid: Amount.optional(),
        /** For an e-mail: the ids that its PDFs would have as documents. */
        attachedIds: z.array(z.string()).optional(),
      }),
    )
    .optional(),
  /** Where its invoice's total is known: that, and what other payments had taken of it. */
  instalment: z.object({ total: Amount, earlier: Amount }).optional(),
  /** When it is to be paid, if that is later than its decision. Limits count it, and state their use, as of then. */
  payAt: Instant.optional(),
  /** For an item of a run. `retries` is the payment of an earlier run that it takes the place of. */
  run: z.object({ id: z.string(), line: z.int(), retries: z.string().optional() }).optional(),
  standings: z.array(check.standings.element.extend({ budget: Budget })),
  budgets: z.array(SharedBudget).optional(),
  resembles: z.array(Resemblance).optional(),
};

/** For a payout: what is reserved beside the amount, for PayPal's fee. */
const reservation = { ...judgement, feeAllowance: Amount.optional() };

const approved = V2['outlay.payment.approved.v2'].extend(reservation);

const requireEvidence = z.literal([true, false, 'document']).optional();

export const MANDATE_EVENTS = {
  'outlay.mandate.registered.v3': V2['outlay.mandate.registered.v2'].extend({
    terms: Terms.extend({ repeatWindow: z.string().optional(), requireEvidence }),
  }),
  'outlay.task.opened.v3': V2['outlay.task.opened.v2'].extend({
    terms: TaskTerms.extend({ requireEvidence }),
  }),
  /** The file and all that was read of it are gone, unless it was added again later. */
  'outlay.document.erased.v1': z.object({ documentId: z.string(), reason: z.string().optional(), by: Actor }),
  'outlay.budget.nearly-used.v2': V1['outlay.budget.nearly-used.v1'].extend({ budget: Budget }),
  /** With `payAt` or `run` it is never the decision: it releases a scheduled payment. */
  'outlay.payment.approved.v3': approved,
  /**
   * It is allowed and reserved, and waits for its date or its run. The executor does not hear of it. With `review` it is the
   * last approval of a hold.
   */
  'outlay.payment.scheduled.v1': approved.omit({ deadline: true }),
  /** Frees a hold or a scheduled payment. */
  'outlay.payment.rejected.v2': V1['outlay.payment.rejected.v1'].extend({
    wasScheduled: z.boolean().optional(),
    runId: z.string().optional(),
  }),
  'outlay.payment.hold-expired.v2': V1['outlay.payment.hold-expired.v1'].extend({
    runId: z.string().optional(),
  }),
  /** It has `approvalAbove` if it passes a tier, `concerns`, or both. An item of a held run may have neither. */
  'outlay.payment.held.v3': V2['outlay.payment.held.v2'].extend({
    ...reservation,
    approvalAbove: Amount.optional(),
    /** What was added to the amount, where the amount alone does not pass `approvalAbove`. */
    addedAmount: Amount.optional(),
    concerns: z.array(Concern).optional(),
  }),
  'outlay.payment.denied.v3': V2['outlay.payment.denied.v2'].extend({
    ...judgement,
    breaches: z.array(Breach),
  }),
  'outlay.check.recorded.v3': V2['outlay.check.recorded.v2'].extend({
    ...judgement,
    breaches: z.array(Breach),
    concerns: z.array(Concern).optional(),
  }),
  /** PayPal charged more than the payout's allowance, or in another currency. */
  'outlay.payment.fee-exceeded.v1': z.object({
    paymentId: z.string(),
    rootId: z.string(),
    agent: z.string(),
    allowance: Money,
    fee: Money,
    runId: z.string().optional(),
  }),
};
