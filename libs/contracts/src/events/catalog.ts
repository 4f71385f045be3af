import type { z } from 'zod';
import type { Topic } from '../topics.js';
import { ACCESS_EVENTS } from './access.js';
import { ALERT_EVENTS } from './alerts.js';
import { FINDING_EVENTS } from './findings.js';
import { MANDATE_EVENTS } from './mandates.js';
import type { CloudEvent } from './message.js';
import { OBSERVATION_EVENTS } from './observations.js';
import { PAYMENT_EVENTS } from './payments.js';

type Catalog = typeof ACCESS_EVENTS &
  typeof MANDATE_EVENTS &
  typeof PAYMENT_EVENTS &
  typeof ALERT_EVENTS &
  typeof OBSERVATION_EVENTS &
  typeof FINDING_EVENTS;

export type EventType = keyof Catalog;
export type EventData<Type extends EventType> = z.infer<Catalog[Type]>;
export type OutlayEvent<Types extends EventType = EventType> = {
  [Type in Types]: CloudEvent<Type, EventData<Type>>;
}[Types];

/** What happened, before it has a place in a stream and a signature. */
export type Fact<Types extends EventType = EventType> = {
  [Type in Types]: { readonly type: Type; readonly data: EventData<Type> };
}[Types];

export interface CatalogEntry {
  readonly schema: z.ZodType;
  /** The first is the topic of record. */
  readonly topics: readonly [Topic, ...Topic[]];
}

function entriesOf(topic: Topic, events: Record<string, z.ZodType>): [string, CatalogEntry][] {
  return Object.entries(events).map(([type, schema]) => [
    type,
    { schema, topics: type === 'outlay.payment.approved.v1' ? [topic, 'decisions.approved'] : [topic] },
  ]);
}

export const EVENT_CATALOG: ReadonlyMap<string, CatalogEntry> = new Map([
  ...entriesOf('access', ACCESS_EVENTS),
  ...entriesOf('mandates', MANDATE_EVENTS),
  ...entriesOf('payments', PAYMENT_EVENTS),
  ...entriesOf('alerts', ALERT_EVENTS),
  ...entriesOf('observations', OBSERVATION_EVENTS),
  ...entriesOf('findings', FINDING_EVENTS),
]);
