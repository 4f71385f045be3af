import type { z } from 'zod';
import type { Topic } from '../topics.js';
import { ACCESS_EVENTS } from './v1/access.js';
import { ALERT_EVENTS } from './v1/alerts.js';
import { FINDING_EVENTS } from './v1/findings.js';
import { MANDATE_EVENTS } from './v1/mandates.js';
import { OBSERVATION_EVENTS } from './v1/observations.js';
import { PAYMENT_EVENTS } from './v1/payments.js';
import { ACCOUNTING_EVENTS } from './v2/accounting.js';
import { AP2_EVENTS } from './v2/ap2.js';
import { KEY_EVENTS } from './v2/keys.js';
import { MANDATE_EVENTS as MANDATE_EVENTS_2 } from './v2/mandates.js';
import { PAYEE_EVENTS } from './v2/payees.js';
import { PAYOUT_EVENTS } from './v2/payouts.js';
import { RECEIVER_EVENTS } from './v2/receivers.js';
import { TYPE_EVENTS, WITHDRAWAL_EVENTS } from './v2/reconciliation.js';
import { WITNESS_EVENTS } from './v2/witnesses.js';

/**
 * The newest data format that this release understands. A service's database takes the format of the newest event that
 * it has written or applied, and from then on replicas of an older format halt.
 */
export const DATA_FORMAT = 2;

type Catalog = typeof ACCESS_EVENTS &
  typeof MANDATE_EVENTS &
  typeof PAYMENT_EVENTS &
  typeof ALERT_EVENTS &
  typeof OBSERVATION_EVENTS &
  typeof TYPE_EVENTS &
  typeof MANDATE_EVENTS_2 &
  typeof PAYEE_EVENTS &
  typeof PAYOUT_EVENTS &
  typeof AP2_EVENTS &
  typeof WITNESS_EVENTS &
  typeof KEY_EVENTS &
  typeof RECEIVER_EVENTS &
  typeof WITHDRAWAL_EVENTS &
  typeof ACCOUNTING_EVENTS &
  typeof FINDING_EVENTS;

/** Every version of every event, as it is signed and stored. */
export type StoredEventType = keyof Catalog;
export type EventData<Type extends StoredEventType> = z.infer<Catalog[Type]>;

/** What happened, before it has a place in a stream and a signature. */
export type DomainEvent<Types extends StoredEventType = StoredEventType> = {
  [Type in Types]: { readonly type: Type; readonly data: EventData<Type> };
}[Types];

export interface CatalogEntry {
  readonly schema: z.ZodType;
  /** The first is the topic of record. */
  readonly topics: readonly [Topic, ...Topic[]];
  /** The data format that introduced it. */
  readonly format: number;
}

function entriesOf(
  format: number,
  topic: Topic,
  events: Record<string, z.ZodType>,
): [string, CatalogEntry][] {
  return Object.entries(events).map(([type, schema]) => [
    type,
    {
      schema,
      format,
      topics: type.startsWith('outlay.payment.approved.') ? [topic, 'decisions.approved'] : [topic],
    },
  ]);
}

export const EVENT_CATALOG: ReadonlyMap<string, CatalogEntry> = new Map([
  ...entriesOf(1, 'access', ACCESS_EVENTS),
  ...entriesOf(1, 'mandates', MANDATE_EVENTS),
  ...entriesOf(1, 'payments', PAYMENT_EVENTS),
  ...entriesOf(1, 'alerts', ALERT_EVENTS),
  ...entriesOf(1, 'observations', OBSERVATION_EVENTS),
  ...entriesOf(1, 'findings', FINDING_EVENTS),
  ...entriesOf(2, 'access', KEY_EVENTS),
  ...entriesOf(2, 'access', RECEIVER_EVENTS),
  ...entriesOf(2, 'mandates', MANDATE_EVENTS_2),
  ...entriesOf(2, 'mandates', PAYEE_EVENTS),
  ...entriesOf(2, 'mandates', AP2_EVENTS),
  ...entriesOf(2, 'alerts', WITNESS_EVENTS),
  ...entriesOf(2, 'payments', PAYOUT_EVENTS),
  ...entriesOf(2, 'observations', TYPE_EVENTS),
  ...entriesOf(2, 'findings', WITHDRAWAL_EVENTS),
  ...entriesOf(2, 'findings', ACCOUNTING_EVENTS),
]);
