import { z } from 'zod';
import { Actor, Amount, Instant } from './values.js';

const FindingKind = z.enum([
  'out_of_register',
  'absent_at_paypal',
  'amount_differs',
  'currency_differs',
  'payee_differs',
  'paid_twice',
  'paid_though_refused',
  'reversed',
  'disputed',
  'stuck',
  'unknown_debit',
]);

const ofFinding = { findingId: z.string(), paymentId: z.string().optional() };

/** Each finding has its own stream. Its id follows from what it is about, so a closed one can open again. */
export const FINDING_EVENTS = {
  'outlay.finding.opened.v1': z.object({
    ...ofFinding,
    kind: FindingKind,
    message: z.string(),
    /** Asks `mandate-policy` to freeze all spending. */
    freeze: z.boolean(),
    /** The payment or PayPal transaction whose records decide whether it stays open. */
    subject: z.string(),
    references: z.array(z.string()),
    at: Instant,
    amount: Amount,
    currency: z.string(),
  }),
  /** PayPal's books date the transfer differently from its webhook. */
  'outlay.finding.redated.v1': z.object({ ...ofFinding, at: Instant }),
  'outlay.finding.explained.v1': z.object({ ...ofFinding, note: z.string(), by: Actor }),
  /** The records no longer show it. */
  'outlay.finding.closed.v1': z.object(ofFinding),
  'outlay.period.closed.v1': z.object({
    closeId: z.string(),
    from: Instant,
    to: Instant,
    timeZone: z.string(),
    verdict: z.enum(['verified_zero', 'discrepancies', 'not_verified']),
    reportHash: z.string(),
    checkpoint: z.string(),
    by: Actor,
  }),
};
