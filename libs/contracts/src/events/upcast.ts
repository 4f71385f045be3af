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

type Upcast<Old extends ReplacedEventType> = (data: StoredData<Old>) => EventData<NameOf<Old>>;
type Upcasts = { readonly [Old in ReplacedEventType]?: Upcast<Old> };

/** The replaced versions whose data is not already of the newest shape. */
type Reshaped = {
  [Old in ReplacedEventType]: StoredData<Old> extends EventData<NameOf<Old>> ? never : Old;
}[ReplacedEventType];

/** How to give a replaced version's data the newest shape. So far, every version has only added to the last. */
const UPCASTS: Upcasts & Record<Reshaped, unknown> = {};

/** An event as a reader sees it: under its name, and in its newest shape. */
export type OutlayEvent<Types extends EventType = EventType> = {
  [Type in Types]: CloudEvent<Type, EventData<Type>>;
}[Types];

/** Gives a stored event its name and its newest shape. It makes a copy, so the signed bytes stay as they are. */
export function upcast(event: CloudEvent, upcasts: Upcasts = UPCASTS): OutlayEvent {
  const type = eventNameOf(event.type);
  if (!type) throw new Error(`${event.type} was written by a newer release of Outlay. Upgrade to read it.`);
  const convert = upcasts[event.type as ReplacedEventType];
  return { ...event, type, data: convert ? convert(event.data as never) : event.data } as OutlayEvent;
}

/** Checks another service's event against the schema of its own version, and upcasts it. */
export function readEvent(event: CloudEvent): OutlayEvent | 'newer' | 'unreadable' {
  const entry = EVENT_CATALOG.get(event.type);
  if (!entry) return 'newer';
  const { error } = entry.schema.safeParse(event.data);
  if (!error) return upcast(event);
  return error.issues.every(({ code }) => code === 'unrecognized_keys') ? 'newer' : 'unreadable';
}
