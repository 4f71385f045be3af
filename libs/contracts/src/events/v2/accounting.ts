import { z } from 'zod';
import { FINDING_EVENTS } from '../v1/findings.js';
import { Limit } from '../v1/terms.js';
import { Actor, Amount, Instant } from '../v1/values.js';

const ExpectedTerms = z.object({
  name: z.string(),
  counterparty: z.string().optional(),
  kind: z.enum(['refund', 'withdrawal']).optional(),
  currency: z.string(),
  maxPerPayment: Amount,
  limits: z
    .array(Limit.extend({ period: z.enum(['day', 'week', 'month', 'quarter', 'year']).optional() }))
    .optional(),
  timeZone: z.string(),
  validFrom: Instant,
  validUntil: Instant,
  reason: z.string(),
});

const ofExpected = { expectedPaymentId: z.string(), by: Actor };
const ofFinding = { findingId: z.string(), references: z.array(z.string()), note: z.string(), by: Actor };

export const ACCOUNTING_EVENTS = {
  /** With `needsConfirmation` it covers nothing until a second person has confirmed it. */
  'outlay.expected-payment.stated.v1': z.object({
    ...ofExpected,
    terms: ExpectedTerms,
    needsConfirmation: z.boolean(),
  }),
  'outlay.expected-payment.confirmed.v1': z.object(ofExpected),
  'outlay.expected-payment.ended.v1': z.object({
    ...ofExpected,
    endsAt: Instant,
    reason: z.string().optional(),
  }),
  /** Opens a finding without an alert, or marks an open one. If it stops being expected, it is opened as any other. */
  'outlay.finding.expected.v1': FINDING_EVENTS['outlay.finding.opened.v1'].omit({ freeze: true }).extend({
    kind: z.enum(['out_of_register', 'unknown_debit', 'withdrawal']),
    expectedPaymentId: z.string(),
  }),
  'outlay.finding.acceptance-proposed.v1': z.object({ ...ofFinding, category: z.string() }),
  /** After a proposal, `by` is the second person. */
  'outlay.finding.accepted.v1': z.object({ ...ofFinding, category: z.string() }),
  'outlay.finding.acceptance-withdrawn.v1': z.object(ofFinding),
  'outlay.period.closed.v2': FINDING_EVENTS['outlay.period.closed.v1'].extend({
    verdict: z.enum(['verified_zero', 'accounted_for', 'discrepancies', 'not_verified']),
    replaces: z.string().optional(),
  }),
};
