import { z } from 'zod';
import { Actor, Amount, Instant } from './values.js';

const MOVEMENT_KINDS = [
  'payment',
  'withdrawal',
  'fee',
  'conversion',
  'funding',
  'reversal',
  'hold',
  'memo',
  'unknown',
] as const;

/** What one source says of one PayPal transaction. Money out is negative. */
const Observation = z.object({
  transactionId: z.string(),
  /** A `capture` is the payee's side of an order, and says nothing of who paid. */
  kind: z.enum([...MOVEMENT_KINDS, 'capture', 'dispute']),
  state: z.enum(['pending', 'failed', 'done', 'reversed']),
  at: Instant,
  amount: Amount,
  currency: z.string(),
  /** The other party's e-mail address or account id, as far as given. */
  accounts: z.array(z.string()),
  /** The payment that its invoice or custom field names. Anyone can copy that. */
  paymentId: z.string().optional(),
  /** The transaction that it refunds, reverses or disputes. */
  relatedId: z.string().optional(),
});

export const OBSERVATION_EVENTS = {
  'outlay.webhook.received.v1': z.object({
    eventId: z.string(),
    eventType: z.string(),
    bodyHash: z.string(),
    transmissionHash: z.string(),
    references: z.array(z.string()),
    sighting: Observation.optional(),
  }),
  /** One window of Transaction Search, read to its last page. The rows stay in the service. */
  'outlay.search.read.v1': z.object({
    from: Instant,
    to: Instant,
    rows: z.int(),
    pageHashes: z.array(z.string()),
    /** Whether opening balance plus rows is the closing balance. A window that `differs` gives no coverage. */
    balances: z.enum(['agree', 'differ', 'unknown']),
  }),
  /** The rows, and the problems, which quote them, stay in the service. */
  'outlay.statement.imported.v1': z.object({
    statementId: z.string(),
    sha256: z.string(),
    rows: z.int(),
    payments: z.array(z.object({ currency: z.string(), count: z.int(), amount: Amount })),
    others: z.array(z.object({ kind: z.enum(MOVEMENT_KINDS), count: z.int() })),
    problemCount: z.int(),
    coverage: z.object({ from: Instant, to: Instant }).nullable(),
    whyNoCoverage: z.string().optional(),
    statesItsPeriod: z.boolean(),
    by: Actor,
  }),
  'outlay.statement.withdrawn.v1': z.object({ statementId: z.string(), reason: z.string(), by: Actor }),
};
