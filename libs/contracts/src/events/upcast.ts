import { EVENT_CATALOG, type EventData, type StoredEventType } from './catalog.js';
import type { CloudEvent } from './message.js';

/** For each version that a later one has replaced: the current version, and how to give the data its shape. */
export type Upcasts = {
  readonly [Old in StoredEventType]?: {
    [Current in StoredEventType]: {
      readonly to: Current;
      readonly convert: (data: EventData<Old>) => EventData<Current>;
    };
  }[StoredEventType];
};

const unchanged = <Data>(data: Data): Data => data;

const UPCASTS = {
  'outlay.mandate.registered.v1': { to: 'outlay.mandate.registered.v2', convert: unchanged },
  'outlay.task.opened.v1': { to: 'outlay.task.opened.v2', convert: unchanged },
  'outlay.payment.approved.v1': { to: 'outlay.payment.approved.v2', convert: unchanged },
  'outlay.payment.held.v1': { to: 'outlay.payment.held.v2', convert: unchanged },
  'outlay.payment.denied.v1': { to: 'outlay.payment.denied.v2', convert: unchanged },
  'outlay.check.recorded.v1': { to: 'outlay.check.recorded.v2', convert: unchanged },
  'outlay.key.created.v1': { to: 'outlay.key.created.v2', convert: unchanged },
  'outlay.receiver.registered.v1': { to: 'outlay.receiver.registered.v2', convert: unchanged },
  'outlay.period.closed.v1': { to: 'outlay.period.closed.v2', convert: unchanged },
} as const satisfies Upcasts;

/** The current versions, which are all that a reader sees. */
export type EventType = Exclude<StoredEventType, keyof typeof UPCASTS>;

export type OutlayEvent<Types extends StoredEventType = EventType> = {
  [Type in Types]: CloudEvent<Type, EventData<Type>>;
}[Types];

export function currentTypeOf(type: string): string {
  return (UPCASTS as Upcasts)[type as StoredEventType]?.to ?? type;
}

/** Gives a stored event the shape of its current version. It makes a copy, so the signed bytes stay as they are. */
export function upcast(event: CloudEvent, upcasts: Upcasts = UPCASTS): OutlayEvent {
  if (!EVENT_CATALOG.has(event.type))
    throw new Error(`${event.type} was written by a newer release of Outlay. Upgrade to read it.`);
  const step = upcasts[event.type as StoredEventType];
  return (step ? { ...event, type: step.to, data: step.convert(event.data as never) } : event) as OutlayEvent;
}

/** Checks another service's event against the schema of its own version, and upcasts it. */
export function readEvent(event: CloudEvent): OutlayEvent | 'newer' | 'unreadable' {
  const entry = EVENT_CATALOG.get(event.type);
  if (!entry) return 'newer';
  const { error } = entry.schema.safeParse(event.data);
  if (!error) return upcast(event);
  return error.issues.every(({ code }) => code === 'unrecognized_keys') ? 'newer' : 'unreadable';
}
