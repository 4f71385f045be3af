import {
  EVENT_CATALOG,
  eventNameOf,
  type EventData,
  type EventType,
  type NameOf,
  type ReplacedEventType,
  type StoredData,
} from './catalog.js';
import type { CloudEvent } from './message.js';

/** For each version that a later one has replaced: how to give its data the newest shape. */
export type Upcasts = {
  readonly [Old in ReplacedEventType]: (data: StoredData<Old>) => EventData<NameOf<Old>>;
};

const unchanged = <Data>(data: Data): Data => data;

const UPCASTS: Upcasts = {
  'outlay.mandate.registered.v1': unchanged,
  'outlay.task.opened.v1': unchanged,
  'outlay.payment.approved.v1': unchanged,
  'outlay.payment.held.v1': unchanged,
  'outlay.payment.denied.v1': unchanged,
  'outlay.check.recorded.v1': unchanged,
  'outlay.key.created.v1': unchanged,
  'outlay.receiver.registered.v1': unchanged,
  'outlay.period.closed.v1': unchanged,
  'outlay.budget.nearly-used.v1': unchanged,
  'outlay.mandate.registered.v2': unchanged,
  'outlay.payment.approved.v2': unchanged,
  'outlay.payment.held.v2': unchanged,
  'outlay.payment.denied.v2': unchanged,
  'outlay.check.recorded.v2': unchanged,
  'outlay.payee.approved.v1': unchanged,
  'outlay.payee.suspended.v1': unchanged,
  'outlay.payment.attempt-started.v1': unchanged,
  'outlay.payment.attempt-refused.v1': unchanged,
  'outlay.payment.booked.v1': unchanged,
  'outlay.payment.batch-left.v1': unchanged,
  'outlay.payment.outcome-recorded.v1': unchanged,
};

/** An event as a reader sees it: under its name, and in its newest shape. */
export type OutlayEvent<Types extends EventType = EventType> = {
  [Type in Types]: CloudEvent<Type, EventData<Type>>;
}[Types];

/** Gives a stored event its name and its newest shape. It makes a copy, so the signed bytes stay as they are. */
export function upcast(event: CloudEvent, upcasts: Partial<Upcasts> = UPCASTS): OutlayEvent {
  const type = eventNameOf(event.type);
  if (!type) throw new Error(`${event.type} was written by a newer release of Outlay. Upgrade to read it.`);
  const convert = upcasts[event.type as ReplacedEventType] ?? unchanged;
  return { ...event, type, data: convert(event.data as never) } as OutlayEvent;
}

/** Checks another service's event against the schema of its own version, and upcasts it. */
export function readEvent(event: CloudEvent): OutlayEvent | 'newer' | 'unreadable' {
  const entry = EVENT_CATALOG.get(event.type);
  if (!entry) return 'newer';
  const { error } = entry.schema.safeParse(event.data);
  if (!error) return upcast(event);
  return error.issues.every(({ code }) => code === 'unrecognized_keys') ? 'newer' : 'unreadable';
}
