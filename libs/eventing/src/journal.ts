import { randomUUID } from 'node:crypto';
import { fromMessage, toMessage, type EventType, type Fact, type OutlayEvent } from '#contracts';
import { canonicalJson, signText, type SigningKey } from '#signing';
import { columnsOf, type Sql, type Transaction } from './database/database.js';
import type { SignedEvent } from './keyring.js';
import { MAX_MESSAGE_BYTES } from './transport/transport.js';

export type Draft<Types extends EventType = EventType> = Fact<Types> & {
  readonly stream: string;
  /** The Kafka key: the root mandate where there is one. It defaults to the stream, and is the same for all of it. */
  readonly key?: string | undefined;
  /** The id of the event that this one answers. */
  readonly causedBy?: string | undefined;
  readonly traceparent?: string | undefined;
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
  /** Gives the draft its position and signature. */
  add<Types extends EventType>(draft: Draft<Types>): StoredEvent<Types>;
  /** Writes what was added to the event store and the outbox. */
  flush(): Promise<void>;
}

export interface JournalOptions {
  readonly source: string;
  readonly signingKey: SigningKey;
  readonly projection: Projection;
  readonly onCommitted: () => void;
}

/** A service's event store, and the writing side of its outbox. */
export class Journal {
  constructor(private readonly options: JournalOptions) {}

  /** Appends the drafts and applies them to the service's projection. */
  async record(tx: Transaction, drafts: readonly Draft[]): Promise<StoredEvent[]> {
    if (drafts.length === 0) return [];
    const streams = await this.lock(
      tx,
      drafts.map((draft) => draft.stream),
    );
    const events = drafts.map((draft) => streams.add(draft));
    await streams.flush();
    await this.options.projection.apply(tx, events);
    return events;
  }

  /** Locks streams in id order, so that two transactions cannot deadlock. It fails on a restored database. */
  async lock(tx: Transaction, streamIds: readonly string[]): Promise<LockedStreams> {
    const rows = await tx.query<{ id: string; position: string }>(
      `INSERT INTO streams (id) SELECT id FROM unnest($1::text[]) AS id WHERE assert_fit() ORDER BY id
       ON CONFLICT (id) DO UPDATE SET position = streams.position RETURNING id, position`,
      [[...new Set(streamIds)]],
    );
    const heads = new Map(rows.map(({ id, position }) => [id, Number(position)]));
    const added: SignedEvent[] = [];
    return {
      add: <Types extends EventType>(draft: Draft<Types>) => {
        const head = heads.get(draft.stream);
        if (head === undefined) throw new RangeError(`Stream ${draft.stream} is not locked`);
        const stored = this.sign(draft as Draft, head + 1);
        heads.set(draft.stream, head + 1);
        added.push(stored);
        return stored as StoredEvent<Types>;
      },
      flush: async () => {
        if (added.length === 0) return;
        await storeEvents(tx, added.splice(0), { publish: true });
        tx.afterCommit(this.options.onCommitted);
      },
    };
  }

  private sign(draft: Draft, position: number): SignedEvent {
    const event = {
      specversion: '1.0' as const,
      id: randomUUID(),
      source: this.options.source,
      type: draft.type,
      time: (draft.time ?? new Date()).toISOString(),
      streamid: draft.stream,
      streamposition: position,
      partitionkey: draft.key ?? draft.stream,
      causationid: draft.causedBy,
      traceparent: draft.traceparent,
      data: draft.data,
    };
    const signed = signText(canonicalJson(event), this.options.signingKey);
    const message = toMessage(signed);
    // An event that the broker refuses would block the outbox for good.
    if (Buffer.byteLength(message) > MAX_MESSAGE_BYTES)
      throw new RangeError(`${draft.type} is too large to publish`);
    return { event, signed, message };
  }
}

/** Messages hold no line break, so joining them spares both sides the escaping of an array literal. */
export async function storeEvents(
  tx: Sql,
  events: readonly SignedEvent[],
  { publish }: { publish: boolean },
): Promise<void> {
  await tx.query(
    `WITH stored AS (
       INSERT INTO events (stream, position, type, partition_key, message)
       SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], string_to_array($5, E'\\n'))
       RETURNING seq, stream, position
     ), queued AS (
       INSERT INTO outbox (seq) SELECT seq FROM stored WHERE $6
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
    ],
  );
}

/** Reads a message from this service's own event store, which needs no check. */
export function parseStoredEvent<Types extends EventType = EventType>(message: string): StoredEvent<Types> {
  const signed = fromMessage(message);
  if (!signed) throw new SyntaxError('The event store holds something that is not a signed event');
  return { event: JSON.parse(signed.text) as OutlayEvent<Types>, signed, message };
}
