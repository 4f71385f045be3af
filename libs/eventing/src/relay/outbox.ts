import { EVENT_CATALOG, type EventPage, type Topic } from '#contracts';
import { ASSERT_FIT } from '../database/data-format.js';
import { columnsOf, type Sql } from '../database/database.js';
import type { SignedEvent } from '../log/keyring.js';

const PAGE = { events: 500, bytes: 2_000_000 };

export async function outboxState(sql: Sql): Promise<{ events: number; ageSeconds: number }> {
  const [state] = await sql.query<{ events: number; ageSeconds: number }>(
    `SELECT count(*)::int AS events, coalesce(extract(epoch FROM now() - min(queued_at)), 0)::float8 AS "ageSeconds"
     FROM outbox`,
  );
  return state ?? { events: 0, ageSeconds: 0 };
}

/** How far a transaction has written, and on which incarnation of the database. */
export interface OutboxPosition {
  readonly incarnation: string;
  readonly seq: string | null;
}

export async function outboxPosition(tx: Sql): Promise<OutboxPosition> {
  const [position] = await tx.query<OutboxPosition>(
    'SELECT incarnation(), (SELECT max(seq) FROM outbox) AS seq',
  );
  return position as OutboxPosition;
}

/** An empty outbox proves nothing on another incarnation, which may never have held the events. */
export async function publicationOf(
  sql: Sql,
  { incarnation, seq }: OutboxPosition,
): Promise<'published' | 'queued' | 'unknowable'> {
  const [row] = await sql.query<{ incarnation: string; isQueued: boolean }>(
    'SELECT incarnation(), EXISTS (SELECT FROM outbox WHERE seq <= $1) AS "isQueued"',
    [seq],
  );
  if (row?.incarnation !== incarnation) return 'unknowable';
  return row.isQueued ? 'queued' : 'published';
}

/** Queues every event again, for a topic that was lost. Consumers drop those that they have seen. */
export async function requeueAll(tx: Sql): Promise<number> {
  // A new topic counts its offsets from zero.
  await tx.query(`DELETE FROM topic_offsets WHERE direction = 'published'`);
  await tx.query(
    `INSERT INTO outbox (seq) SELECT seq FROM events WHERE ${ASSERT_FIT} ON CONFLICT DO NOTHING`,
  );
  return (await outboxState(tx)).events;
}

/** Queues those of these recovered events that go to a second topic, which they may never have reached. */
export async function requeueRepeated(tx: Sql, events: readonly SignedEvent[]): Promise<void> {
  const repeated = events.filter(({ event }) => (EVENT_CATALOG.get(event.type)?.topics.length ?? 0) > 1);
  if (repeated.length === 0) return;
  await tx.query(
    'INSERT INTO outbox (seq) SELECT seq FROM events JOIN unnest($1::text[], $2::bigint[]) AS wanted (stream, position) USING (stream, position)',
    columnsOf(
      repeated,
      ({ event }) => event.streamid,
      ({ event }) => event.streamposition,
    ),
  );
}

/** A topic's events from the store. Those still in the outbox are left out: nothing may act on what a failover can lose. */
export async function readPublished(sql: Sql, topic: Topic, after: string): Promise<EventPage> {
  const types = [...EVENT_CATALOG].filter(([, { topics }]) => topics.includes(topic)).map(([type]) => type);
  const rows = await sql.query<{ seq: string; fetched: number; message: string | null }>(
    `SELECT seq, fetched::int, CASE WHEN type = ANY($2) AND NOT EXISTS (SELECT FROM outbox WHERE outbox.seq = sized.seq) THEN message END AS message
     FROM (
       SELECT *, sum(octet_length(message)) OVER (ORDER BY seq) AS bytes, count(*) OVER () AS fetched
       FROM (SELECT seq, type, message FROM events WHERE seq > $1 AND ${ASSERT_FIT} ORDER BY seq LIMIT $3) AS oldest
     ) AS sized WHERE bytes <= $4 ORDER BY seq`,
    [after, types, PAGE.events, PAGE.bytes],
  );
  // A page that is not full ends the fill: a busy writer would never give an empty one.
  const isLast = rows.length < PAGE.events && rows.length === rows[0]?.fetched;
  return {
    messages: rows.flatMap(({ message }) => message ?? []),
    through: isLast ? null : (rows.at(-1)?.seq ?? null),
  };
}
