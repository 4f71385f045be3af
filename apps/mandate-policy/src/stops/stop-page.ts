import type { StopCursor, StopPage } from '#contracts';
import { ASSERT_FIT, hasEventType, parseMessage, type Sql } from '#eventing';
import { DEPLOYMENT_STREAM } from '../streams.js';

const PAGE = { events: 200, bytes: 500_000 };

/** The stream `deployment` after the executor's cursor. Nothing may act on what a failover can lose, so it ends at the outbox. */
export async function readStopPage(sql: Sql, cursor: StopCursor): Promise<StopPage> {
  const after = (await isKnown(sql, cursor)) ? cursor.position : 0;
  const rows = await sql.query<{ message: string | null }>(
    `SELECT CASE WHEN is_published AND (bytes <= $4 OR position = $2 + 1) THEN message END AS message
     FROM (
       SELECT position, message, sum(octet_length(message)) OVER (ORDER BY position) AS bytes,
         NOT EXISTS (SELECT FROM outbox WHERE outbox.seq = oldest.seq) AS is_published
       FROM (SELECT * FROM events WHERE stream = $1 AND position > $2::bigint ORDER BY position LIMIT $3) AS oldest
     ) AS sized WHERE ${ASSERT_FIT} ORDER BY position`,
    [DEPLOYMENT_STREAM, after, PAGE.events, PAGE.bytes],
  );
  const end = rows.findIndex(({ message }) => message === null);
  const messages = rows.slice(0, end < 0 ? undefined : end).flatMap(({ message }) => message ?? []);
  // A long run of renewals always has its last in the outbox, and must not keep the executor from sending.
  const ahead = await sql.query(
    `SELECT FROM events WHERE stream = $1 AND position > $2 AND NOT (
       ${hasEventType('sending.renewed', 'sending.lapsed')} AND EXISTS (SELECT FROM outbox WHERE outbox.seq = events.seq)
     ) LIMIT 1`,
    [DEPLOYMENT_STREAM, after + messages.length],
  );
  return { messages, isComplete: ahead.length === 0 };
}

async function isKnown(sql: Sql, { position, eventId }: StopCursor): Promise<boolean> {
  // The select list runs even where there is no such event, so a halted database never answers with an empty page.
  const [row] = await sql.query<{ message: string | null }>(
    `SELECT ${ASSERT_FIT}, (SELECT message FROM events WHERE stream = $1 AND position = $2) AS message`,
    [DEPLOYMENT_STREAM, position],
  );
  return typeof row?.message === 'string' && parseMessage(row.message).event.id === eventId;
}
