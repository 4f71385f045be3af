import { z } from 'zod';
import { Amount, Instant } from '../values.js';
import { MOVEMENT_KINDS } from './reconciliation.js';

/** `reversed` moved money that later came back. */
export const TRANSACTION_STATES = ['pending', 'failed', 'done', 'reversed'] as const;
export type TransactionState = (typeof TRANSACTION_STATES)[number];

/** What one source says of one PayPal transaction. Money out is negative. */
export const Observation = z.object({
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
export type Observation = z.infer<typeof Observation>;
