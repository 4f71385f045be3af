import { randomUUID } from 'node:crypto';
import {
  fromMessage,
  newestTypeOf,
  toMessage,
  upcast,
  type CloudEvent,
  type EventType,
  type DomainEvent,
  type OutlayEvent,
} from '#contracts';
import { canonicalJson, signText, type SigningKey } from '#signing';
import { columnsOf, type Sql, type Transaction } from '../database/database.js';
import { ASSERT_FIT } from '../database/data-format.js';
import type { SignedEvent } from './keyring.js';
import { FRAMING_BYTES, MAX_MESSAGE_BYTES } from '../transport/transport.js';

export type NewEvent<Types extends EventType = EventType> = DomainEvent<Types> & {
  readonly stream: string;
  /** The Kafka key: the root mandate where there is one. It defaults to the stream, and is the same for all of it. */
  readonly key?: string | undefined;
  /** The id of the event that this one answers. */
  readonly causedBy?: string | undefined;
  readonly traceparent?: string | undefined;
  /** A reading of the database's clock since the stream was locked. It defaults to the last such reading. */
  readonly time?: Date | undefined;
};

export type StoredEvent<Types extends EventType = EventType> = SignedEvent<OutlayEvent<Types>>;

/** The tables that follow from a service's own events. `apply` sees each stream in order, and streams in any order. */
export interface Projection {
  readonly tables: readonly string[];
  apply(tx: Transaction, events: readonly StoredEvent[]): Promise<void>;
}

/** Streams that a transaction holds. Nobody else can add to them until it ends. */
export interface LockedStreams {
  /** The database's clock once the locks were held, so that time runs forward within a stream. */
  readonly lockedAtMs: number;
  /** Gives the event its position and signature, and answers with it as a reader would get it. */
  add<Types extends EventType = EventType>(newEvent: NewEvent): StoredEvent<Types>;
  /** Writes what was added to the event store and the outbox. */
  flush(): Promise<void>;
}

export interface EventStoreOptions {
  readonly source: string;
  readonly signingKey: SigningKey;
  readonly projection: Projection;
  readonly onCommitted: () => void;
  readonly maxMessageBytes?: () => number;
  /** Streams whose events wait in the outbox while any others do. */
  readonly isDeferred?: ((stream: string) => boolean) | undefined;
}

const SIGNED_AT_ONCE = 256;

/** Such an event would block the outbox, so it is never stored. */
export class EventTooLarge extends RangeError {}

/** A service's event store, and the writing side of its outbox. */
export class EventStore {
  constructor(private readonly options: EventStoreOptions) {}

  /** Appends the events and applies them to the service's projection. */
  async record(tx: Transaction, newEvents: readonly NewEvent[]): Promise<StoredEvent[]> {
    if (newEvents.length === 0) return [];
    const streams = await this.lock(
      tx,
      newEvents.map((newEvent) => newEvent.stream),
    );
    const events: StoredEvent[] = [];
    // Signing is slow, and each round trip lets other requests use the thread.
    for (let start = 0; start < newEvents.length; start += SIGNED_AT_ONCE) {
      events.push(...newEvents.slice(start, start + SIGNED_AT_ONCE).map((newEvent) => streams.add(newEvent)));
      await streams.flush();
    }
    await this.options.projection.apply(tx, events);
    return events;
  }

  /** Locks streams in id order, so that two transactions cannot deadlock. It fails on a restored database. */
  async lock(tx: Transaction, streamIds: readonly string[]): Promise<LockedStreams> {
    const rows = await tx.query<{ id: string; position: string; now: Date }>(
      `INSERT INTO streams (id) SELECT id FROM unnest($1::text[]) AS id WHERE ${ASSERT_FIT} ORDER BY id
       ON CONFLICT (id) DO UPDATE SET position = streams.position RETURNING id, position, clock_timestamp() AS now`,
      [[...new Set(streamIds)]],
    );
    const heads = new Map(rows.map(({ id, position }) => [id, Number(position)]));
    const added: SignedEvent[] = [];
    const lockedAtMs = rows.reduce((latest, { now }) => Math.max(latest, now.getTime()), 0);
    let time = new Date(lockedAtMs);
    return {
      lockedAtMs,
      add: <Types extends EventType>(newEvent: NewEvent) => {
        const head = heads.get(newEvent.stream);
        if (head === undefined) throw new RangeError(`Stream ${newEvent.stream} is not locked`);
        const stored = this.sign(newEvent, head + 1, newEvent.time ?? time);
        if (newEvent.time && newEvent.time > time) time = newEvent.time;
        heads.set(newEvent.stream, head + 1);
        added.push(stored);
        return upcastEvent<Types>(stored);
      },
      flush: async () => {
        if (added.length === 0) return;
        await storeEvents(tx, added.splice(0), { publish: true, isDeferred: this.options.isDeferred });
        tx.afterCommit(this.options.onCommitted);
      },
    };
  }

  private sign(newEvent: NewEvent, position: number, time: Date): SignedEvent {
    const event = {
      specversion: '1.0' as const,
      id: randomUUID(),
      source: this.options.source,
      type: newestTypeOf(newEvent.type),
      time: time.toISOString(),
      streamid: newEvent.stream,
      streamposition: position,
      partitionkey: newEvent.key ?? newEvent.stream,
      causationid: newEvent.causedBy,
      traceparent: newEvent.traceparent,
      data: newEvent.data,
    };
    const signed = signText(canonicalJson(event), this.options.signingKey);
    const message = toMessage(signed);
    const bytes = Buffer.byteLength(message) + Buffer.byteLength(event.partitionkey) + FRAMING_BYTES;
    const limit = this.options.maxMessageBytes?.() ?? MAX_MESSAGE_BYTES;
    if (bytes > limit)
      throw new EventTooLarge(`Its record would take ${bytes} bytes, and the broker takes ${limit}.`);
    return { event, signed, message };
  }
}

/** Messages hold no line break, so joining them spares both sides the escaping of an array literal. */
export async function storeEvents(
  tx: Sql,
  events: readonly SignedEvent[],
  { publish, isDeferred }: { publish: boolean } & Pick<EventStoreOptions, 'isDeferred'>,
): Promise<void> {
  await tx.query(
    `WITH stored AS (
       INSERT INTO events (stream, position, type, partition_key, message)
       SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], string_to_array($5, E'\\n'))
       RETURNING seq, stream, position
     ), queued AS (
       INSERT INTO outbox (seq, is_deferred) SELECT seq, stream = ANY($7::text[]) FROM stored WHERE $6
     )
     INSERT INTO streams (id, position) SELECT stream, max(position) FROM stored GROUP BY stream
     ON CONFLICT (id) DO UPDATE SET position = excluded.position`,
    [
      ...columnsOf(
        events.map(({ event }) => event),
        (event) => event.streamid,
        (event) => event.streamposition,
        (event) => event.type,
        (event) => event.partitionkey,
      ),
      events.map(({ message }) => message).join('\n'),
      publish,
      isDeferred ? [...new Set(events.map(({ event }) => event.streamid))].filter(isDeferred) : [],
    ],
  );
}

export function upcastEvent<Types extends EventType = EventType>(stored: SignedEvent): StoredEvent<Types> {
  return { ...stored, event: upcast(stored.event) } as StoredEvent<Types>;
}

/** Reads a message that was checked before it was stored, just as it was signed. */
export function parseMessage(message: string): SignedEvent {
  const signed = fromMessage(message);
  if (!signed) throw new SyntaxError('The event store holds something that is not a signed event');
  return { event: JSON.parse(signed.text) as CloudEvent, signed, message };
}

/** Reads an event from this service's own store, in its newest shape. */
export function parseStoredEvent<Types extends EventType = EventType>(message: string): StoredEvent<Types> {
  return upcastEvent<Types>(parseMessage(message));
}

/** An SQL condition on a row of `events`: it is one of these, in any version. Partial indexes spell it the same way. */
export function hasEventType(...names: readonly EventType[]): string {
  return `(${names.map((name) => `type LIKE 'outlay.${name}.%'`).join(' OR ')})`;
}
