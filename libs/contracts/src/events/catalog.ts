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
import { ACCOUNT_EVENTS } from './v3/accounts.js';
import { KEY_EVENTS as KEY_EVENTS_3 } from './v3/keys.js';
import { MANDATE_EVENTS as MANDATE_EVENTS_3 } from './v3/mandates.js';
import { PAYEE_EVENTS as PAYEE_EVENTS_3 } from './v3/payees.js';
import { PAYMENT_EVENTS as PAYMENT_EVENTS_3 } from './v3/payments.js';
import { RATE_EVENTS } from './v3/rates.js';
import { RUN_EVENTS } from './v3/runs.js';
import { STOP_EVENTS } from './v3/stops.js';

/** The format of this release's data. A migration gives it to the database, and replicas of an older format then halt. */
export const DATA_FORMAT = 3;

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
  typeof FINDING_EVENTS &
  typeof MANDATE_EVENTS_3 &
  typeof PAYEE_EVENTS_3 &
  typeof KEY_EVENTS_3 &
  typeof PAYMENT_EVENTS_3 &
  typeof ACCOUNT_EVENTS &
  typeof RATE_EVENTS &
  typeof RUN_EVENTS &
  typeof STOP_EVENTS;

/** Every version of every event, as it is signed and stored: `outlay.payment.approved.v1`. */
export type StoredEventType = keyof Catalog;
export type StoredData<Stored extends StoredEventType> = z.infer<Catalog[Stored]>;

export type NameOf<Stored> = Stored extends `outlay.${infer Name}.v${number}` ? Name : never;
/** An event's one name inside the code, whatever version is stored: `payment.approved`. */
export type EventType = NameOf<StoredEventType>;

type NextVersion = [1, 2, 3, 4, 5, 6, 7, 8, 9];
type Successor<Stored> = Stored extends `${infer Stem}.v${infer Version extends number}`
  ? `${Stem}.v${NextVersion[Version]}`
  : never;
/** The versions that a later one has replaced. */
export type ReplacedEventType = {
  [Stored in StoredEventType]: Successor<Stored> extends StoredEventType ? Stored : never;
}[StoredEventType];

type NewestData = {
  [Stored in Exclude<StoredEventType, ReplacedEventType> as NameOf<Stored>]: StoredData<Stored>;
};
export type EventData<Type extends EventType> = NewestData[Type];

/** What happened, before it has a place in a stream and a signature. */
export type DomainEvent<Types extends EventType = EventType> = {
  [Type in Types]: { readonly type: Type; readonly data: EventData<Type> };
}[Types];

export interface CatalogEntry {
  readonly name: EventType;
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
  return Object.entries(events).map(([type, schema]) => {
    const name = type.slice('outlay.'.length, type.lastIndexOf('.')) as EventType;
    const topics: CatalogEntry['topics'] =
      name === 'payment.approved' ? [topic, 'decisions.approved'] : [topic];
    return [type, { name, schema, format, topics }];
  });
}

/** By stored type, older formats first. */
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
  ...entriesOf(3, 'mandates', MANDATE_EVENTS_3),
  ...entriesOf(3, 'mandates', PAYEE_EVENTS_3),
  ...entriesOf(3, 'mandates', KEY_EVENTS_3),
  ...entriesOf(3, 'mandates', RATE_EVENTS),
  ...entriesOf(3, 'mandates', RUN_EVENTS),
  ...entriesOf(3, 'mandates', STOP_EVENTS),
  ...entriesOf(3, 'observations', ACCOUNT_EVENTS),
  ...entriesOf(3, 'payments', PAYMENT_EVENTS_3),
]);

const NEWEST_TYPES = new Map([...EVENT_CATALOG].map(([type, { name }]) => [name, type]));

/** The name of a stored type. Undefined for one that this release does not know. */
export function eventNameOf(storedType: string): EventType | undefined {
  return EVENT_CATALOG.get(storedType)?.name;
}

/** The type that an event is written under. */
export function newestTypeOf(name: EventType): StoredEventType {
  return NEWEST_TYPES.get(name) as StoredEventType;
}
