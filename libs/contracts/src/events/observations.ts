import { z } from 'zod';
import { MOVEMENT_KINDS, Statement } from '../api/reconciliation.js';
import { Actor, Amount, Instant } from '../values.js';

/** `reversed` moved money that later came back. */
export const TRANSACTION_STATES = ['pending', 'failed', 'done', 'reversed'] as const;
export type TransactionState = (typeof TRANSACTION_STATES)[number];

/** What one source says of one PayPal transaction. Money out is negative. */
export const Sighting = z.object({
  transactionId: z.string(),
  /** A `capture` is the payee's side of an order, and says nothing of who paid. */
  kind: z.enum([...MOVEMENT_KINDS, 'capture', 'dispute']),
  state: z.enum(TRANSACTION_STATES),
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
export type Sighting = z.infer<typeof Sighting>;

export const OBSERVATION_EVENTS = {
  'outlay.webhook.received.v1': z.object({
    eventId: z.string(),
    eventType: z.string(),
    bodyHash: z.string(),
    transmissionHash: z.string(),
    references: z.array(z.string()),
    sighting: Sighting.optional(),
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
  'outlay.statement.imported.v1': Statement.pick({
    sha256: true,
    rows: true,
    payments: true,
    others: true,
    problemCount: true,
    coverage: true,
    whyNoCoverage: true,
    by: true,
  }).extend({ statementId: z.string(), statesItsPeriod: z.boolean() }),
  'outlay.statement.withdrawn.v1': z.object({ statementId: z.string(), reason: z.string(), by: Actor }),
};
