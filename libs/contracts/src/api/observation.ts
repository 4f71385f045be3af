import type { EventData } from '../events/catalog.js';

/** What one source says of one PayPal transaction. Money out is negative. */
export type Observation = NonNullable<EventData<'webhook.received'>['sighting']>;

/** `reversed` moved money that later came back. */
export const TRANSACTION_STATES = ['pending', 'failed', 'done', 'reversed'] as const;
export type TransactionState = (typeof TRANSACTION_STATES)[number];
