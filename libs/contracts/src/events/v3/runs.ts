import { z } from 'zod';
import * as v1 from '../v1/decision.js';
import { Actor, Amount, Instant } from '../v1/values.js';
import { Tier } from '../v2/terms.js';
import { Breach, Concern } from './mandates.js';

const ofRun = { runId: z.string(), rootId: z.string() };
const Review = v1.Review.extend({ groups: z.array(z.string()).optional() });

/** What a run's messages say of it. */
const summary = { name: z.string(), agent: z.string(), currency: z.string(), count: z.int(), total: Amount };

const request = z.object({
  name: z.string(),
  mandateId: z.string(),
  agent: z.string(),
  task: z.string().optional(),
  by: Actor,
  currency: z.string(),
  audience: z.string().optional(),
  intent: z.string().optional(),
  payAt: Instant.optional(),
  /** The run whose failed items these are. */
  retryOf: z.string().optional(),
  itemCount: z.int(),
  idempotency: z.object({ keyHash: z.string(), bodyHash: z.string() }).optional(),
});

/** A cap that the items do not fit together. `missing` is an amount, or for `count` a number of payments. */
const Shortfall = z.object({
  reason: z.string(),
  message: z.string(),
  remaining: z.string(),
  missing: z.string(),
});

/** Of the items that no rule refuses. `fees` is their allowance for PayPal's fees. */
const judgement = {
  verdict: v1.Verdict,
  count: z.int(),
  total: Amount,
  fees: Amount,
  refusedCount: z.int(),
  /** Those that concern every item, such as a paused mandate. */
  breaches: z.array(Breach),
  shortfalls: z.array(Shortfall),
  tiers: z.array(Tier),
  concerns: z.array(Concern),
};

const Refusal = z.object({
  line: z.int(),
  payee: z.string().optional(),
  amount: Amount,
  ...Breach.pick({ rule: true, reason: true, message: true }).shape,
});

/**
 * A run's events are in its root mandate's stream, with its items' decisions between `opened` and `decided`. `itemsHash`
 * covers the items that are held or scheduled at that place in the stream: see docs/ledger-formats.md.
 */
export const RUN_EVENTS = {
  /** A dry run, or with `idempotency` a run that was denied before any item was decided. It lists the first refusals. */
  'outlay.run.checked.v1': request.extend({
    runId: z.string(),
    rootId: z.string().optional(),
    ...judgement,
    refused: z.array(Refusal),
  }),
  /** `mustHold` and `concerns` are from judging all items once, before any is reserved. */
  'outlay.run.opened.v1': request.extend({
    ...ofRun,
    mustHold: z.boolean(),
    concerns: z.array(Concern),
    expiresAt: Instant,
  }),
  /** With `DENY`, whatever was reserved for it is freed next. */
  'outlay.run.decided.v1': z.object({
    ...ofRun,
    ...summary,
    ...judgement,
    itemsHash: z.string(),
    expiresAt: Instant,
  }),
  /**
   * One person's approval of all its items. `tiers` are all that it has by now. With `isLast` they are met, and its held items
   * become scheduled. `shortfall` is what the person was told that PayPal's balance lacks.
   */
  'outlay.run.approved.v1': z.object({
    ...ofRun,
    ...summary,
    review: Review,
    itemsHash: z.string(),
    tiers: z.array(Tier),
    isLast: z.boolean(),
    shortfall: Amount.optional(),
  }),
  /** No more of its items are released, and those that wait are freed next. `message` says why, where no person ended it. */
  'outlay.run.ended.v1': z.object({
    ...ofRun,
    ...summary,
    status: z.enum(['rejected', 'expired', 'stopped']),
    review: v1.Review,
    message: z.string().optional(),
  }),
  /** Each of its items is final, or is an unclaimed payout. `count` and `total` are of those that were paid. */
  'outlay.run.completed.v1': z.object({ ...ofRun, ...summary, statuses: z.record(z.string(), z.int()) }),
};
