import { randomUUID } from 'node:crypto';
import { newestTypeOf, toMessage, type DomainEvent, type EventType } from '#contracts';
import { canonicalJson, signText, type SigningKey } from '#signing';
import { ASSERT_FIT } from '../database/data-format.js';
import type { Transaction } from '../database/database.js';
import { FRAMING_BYTES, MAX_MESSAGE_BYTES } from '../transport/transport.js';
import { appendEvents, type Publishing } from './append.js';
import type { SignedEvent } from './keyring.js';
import { upcastEvent, type StoredEvent } from './read.js';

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

/** The tables that follow from a service's own events. `apply` sees each stream in order, and streams in any order. */
export interface Projection {
  readonly tables: readonly string[];
  apply(tx: Transaction, events: readonly StoredEvent[]): Promise<void>;
}

export interface OpenStreams {
  /** Gives the event its position and signature, and answers with it as a reader would get it. */
  add<Types extends EventType = EventType>(newEvent: NewEvent): StoredEvent<Types>;
  /** Writes what was added to the event store and the outbox. */
  flush(): Promise<void>;
}

/** Streams that a transaction holds. Nobody else can add to them until it ends. */
export interface LockedStreams extends OpenStreams {
  /** The database's clock once the locks were held, so that time runs forward within a stream. */
  readonly lockedAtMs: number;
}

export interface EventStoreOptions extends Pick<Publishing, 'isDeferred'> {
  readonly source: string;
  readonly signingKey: SigningKey;
  readonly projection: Projection;
  readonly onCommitted: () => void;
  readonly maxMessageBytes?: () => number;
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
    const lockedAtMs = rows.reduce((latest, { now }) => Math.max(latest, now.getTime()), 0);
    return { lockedAtMs, ...this.open(tx, heads, new Date(lockedAtMs)) };
  }

  /**
   * As `lock`, but holds nothing, so `flush` fails as a conflict if a stream has grown meanwhile. `heads` has the last position
   * of each stream: it is believed, filled in, and follows what is added. The first event must state its time.
   */
  async expect(
    tx: Transaction,
    streamIds: readonly string[],
    heads: Map<string, number>,
  ): Promise<OpenStreams> {
    const lacking = [...new Set(streamIds)].filter((id) => !heads.has(id));
    const [{ positions }] = (await tx.query(
      `SELECT (SELECT json_object_agg(id, position) FROM streams WHERE id = ANY($1)) AS positions, ${ASSERT_FIT}`,
      [lacking],
    )) as [{ positions: Record<string, number> | null }];
    for (const id of lacking) heads.set(id, positions?.[id] ?? 0);
    return this.open(tx, heads, new Date(NaN));
  }

  private open(tx: Transaction, heads: Map<string, number>, time: Date): OpenStreams {
    const added: SignedEvent[] = [];
    return {
      add: <Types extends EventType>(newEvent: NewEvent) => {
        const head = heads.get(newEvent.stream);
        if (head === undefined) throw new RangeError(`Stream ${newEvent.stream} is not locked`);
        const stored = this.sign(newEvent, head + 1, newEvent.time ?? time);
        if (newEvent.time && !(newEvent.time <= time)) time = newEvent.time;
        heads.set(newEvent.stream, head + 1);
        added.push(stored);
        return upcastEvent<Types>(stored);
      },
      flush: () => this.append(tx, added.splice(0)),
    };
  }

  /** Writes to the event store and the outbox. It fails as a conflict if a stream has grown since they were signed. */
  append(tx: Transaction, events: readonly SignedEvent[]): Promise<void> {
    if (events.length > 0) tx.afterCommit(this.options.onCommitted);
    return appendEvents(tx, events, { publish: true, isDeferred: this.options.isDeferred });
  }

  sign(newEvent: NewEvent, position: number, time: Date): SignedEvent {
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
