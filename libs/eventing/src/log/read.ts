import {
  eventNameOf,
  fromMessage,
  upcast,
  type CloudEvent,
  type EventType,
  type OutlayEvent,
} from '#contracts';
import type { Sql } from '../database/database.js';
import { columnsNamed } from '../database/queries.js';
import type { SignedEvent } from './keyring.js';
import { unpack } from './packing.js';

export type StoredEvent<Types extends EventType = EventType> = SignedEvent<OutlayEvent<Types>>;

export interface LogEntry {
  /** Numbers rise within a stream, and have gaps. */
  readonly seq: number;
  readonly message: string;
  /** False while it is in the outbox, where a failover can still lose it. */
  readonly isPublished: boolean;
}

export interface Batch {
  readonly seq: number;
  readonly messages: Buffer;
  readonly isPublished: boolean;
}

export const BATCH_COLUMNS = `seq::float8, messages, (SELECT true FROM outbox WHERE outbox.seq = events.seq) IS NULL AS "isPublished"`;

/** A page of the log ends at whichever comes first. */
const PAGE = { events: 500, chars: 850_000 };

/** It counts as a defect, so that the request which needs the row fails alone, and not with its batch. */
export class DamagedRow extends SyntaxError {
  constructor(
    readonly seq: number,
    cause: unknown,
  ) {
    super(`The row of the table events with seq ${seq} is damaged`, { cause });
  }
}

export function entriesOf({ seq, messages, isPublished }: Batch): LogEntry[] {
  try {
    return unpack(messages).map((message, at, all) => ({
      seq: seq + 1 + at - all.length,
      message,
      isPublished,
    }));
  } catch (cause) {
    throw new DamagedRow(seq, cause);
  }
}

/** The first page of the batches that `seqs` selects in order, each with its events. The first is taken whatever its size. */
export async function readPage(
  sql: Sql,
  seqs: string,
  parameters: readonly unknown[] = [],
): Promise<LogEntry[][]> {
  const batches = await sql.query<Batch>(
    `SELECT seq, messages, "isPublished" FROM (
       SELECT batch.*, nth, sum(size) OVER so_far - size AS events, sum(length(messages)) OVER so_far - length(messages) AS bytes
       FROM unnest(ARRAY(${seqs} LIMIT ${PAGE.events})) WITH ORDINALITY AS wanted (id, nth),
         LATERAL (SELECT ${BATCH_COLUMNS}, size FROM events WHERE seq = wanted.id OFFSET 0) AS batch
       WINDOW so_far AS (ORDER BY nth)
     ) AS sized WHERE events < ${PAGE.events} AND bytes < ${PAGE.chars} ORDER BY nth`,
    parameters,
  );
  const page: LogEntry[][] = [];
  let chars = 0;
  for (const batch of batches) {
    const entries = entriesOf(batch);
    chars += entries.reduce((sum, { message }) => sum + message.length, 0);
    if (chars > PAGE.chars && page.length > 0) break;
    page.push(entries);
  }
  return page;
}

/** A page of the events with higher numbers. It is empty at the end of the log. */
export async function readLog(sql: Sql, after: number): Promise<LogEntry[]> {
  const page = await readPage(sql, 'SELECT seq FROM events WHERE seq > $1 ORDER BY seq', [after]);
  return page.flat().filter(({ seq }) => seq > after);
}

/** SQL for the number of a stream's event, or null. */
export const seqAt = (stream: string, position: string): string => `(
  SELECT run.seq - run.position + ${position} FROM stream_runs AS run
  WHERE stream_number = (SELECT number FROM streams WHERE streams.id = ${stream}) AND run.position >= ${position} AND ${position} > 0
  ORDER BY run.position LIMIT 1)`;

/** The events whose numbers `seqs` selects, in order. */
async function readNumbered(sql: Sql, seqs: string, parameters: readonly unknown[]): Promise<LogEntry[]> {
  const batches = await sql.query<Batch & { wanted: number[] }>(
    `SELECT batch.*, wanted FROM (
       SELECT (SELECT min(seq) FROM events WHERE seq >= chosen.id) AS id, array_agg(chosen.id::float8) AS wanted
       FROM (${seqs} OFFSET 0) AS chosen (id) GROUP BY 1
     ) AS found, LATERAL (SELECT ${BATCH_COLUMNS} FROM events WHERE seq = found.id OFFSET 0) AS batch ORDER BY seq`,
    parameters,
  );
  return batches.flatMap((batch) => entriesOf(batch).filter(({ seq }) => batch.wanted.includes(seq)));
}

/** Those of the events that exist, in the order of the log. */
export async function readAt(
  sql: Sql,
  places: readonly { stream: string; position: number }[],
): Promise<LogEntry[]> {
  if (places.length === 0) return [];
  return readNumbered(
    sql,
    `SELECT ${seqAt('place.stream', 'place.at')} FROM unnest($1::text[], $2::bigint[]) AS place (stream, at)`,
    columnsNamed(places, 'stream', 'position'),
  );
}

/** Up to `limit` events of each stream, after a position. Without a limit, use it for short streams only. */
export async function readStreams(
  sql: Sql,
  streams: readonly string[],
  after = 0,
  limit?: number,
): Promise<LogEntry[]> {
  if (streams.length === 0) return [];
  return readNumbered(
    sql,
    `SELECT ${seqAt('head.id', 'at')} FROM streams AS head, generate_series($2::bigint + 1, least(head.position, $2 + $3::int)) AS at
     WHERE head.id = ANY($1)`,
    [streams, after, limit],
  );
}

/** Those of these types in some short streams, in their newest shape. */
export async function readEvents<Types extends EventType>(
  sql: Sql,
  streams: readonly string[],
  ...types: Types[]
): Promise<OutlayEvent<Types>[]> {
  const entries = (await readStreams(sql, streams)).filter((entry) => hasType(entry, types));
  return entries.map(({ message }) => parseStoredEvent<Types>(message).event);
}

const CLOSING_TYPE = /,"type":"([\w.-]+)"\},"kid":"[\w-]+","signature":"[\w-]+"\}$/;

/** Canonical JSON puts the type last, so it can be read without parsing. */
export const typeIn = (message: string): string => CLOSING_TYPE.exec(message.slice(-300))?.[1] ?? '';

export const hasType = ({ message }: LogEntry, types: readonly EventType[]): boolean =>
  types.includes(eventNameOf(typeIn(message)) as EventType);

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
