import { EVENT_CATALOG, type EventPage, type Topic } from '#contracts';
import { ASSERT_FIT } from '../database/data-format.js';
import type { Sql } from '../database/database.js';
import { readLog, typeIn } from '../log/read.js';

export async function outboxState(sql: Sql): Promise<{ events: number; ageSeconds: number }> {
  const [state] = await sql.query<{ events: number; ageSeconds: number }>(
    `SELECT coalesce(sum(size), 0)::float8 AS events, coalesce(extract(epoch FROM now() - min(queued_at)), 0)::float8 AS "ageSeconds"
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
    `INSERT INTO outbox (seq, size) SELECT seq, size FROM events WHERE ${ASSERT_FIT} ON CONFLICT DO NOTHING`,
  );
  return (await outboxState(tx)).events;
}

/** A topic's events from the store. Those still in the outbox are left out: nothing may act on what a failover can lose. */
export async function readPublished(sql: Sql, topic: Topic, after: string): Promise<EventPage> {
  const [newest] = await sql.query<{ seq: number }>(
    `SELECT max(seq)::float8 AS seq, ${ASSERT_FIT} FROM events`,
  );
  const entries = await readLog(sql, Number(after));
  const last = entries.at(-1)?.seq;
  return {
    messages: entries
      .filter(
        ({ message, isPublished }) =>
          isPublished && EVENT_CATALOG.get(typeIn(message))?.topics.includes(topic),
      )
      .map(({ message }) => message),
    // A busy writer would never give an empty page.
    through: last !== undefined && last < (newest?.seq ?? 0) ? String(last) : null,
  };
}
