import { setTimeout as sleep } from 'node:timers/promises';
import { ASSERT_FIT } from '../database/data-format.js';
import type { Sql } from '../database/database.js';

/** A place in a service's event store. `epoch` names its last recovery, after which later events were numbered anew. */
export interface EventCursor {
  readonly epoch: number;
  readonly seq: number;
}

const PATIENCE_MS = 2_000;
const WRITERS = `SELECT virtualtransaction AS id FROM pg_locks
  WHERE relation = 'events'::regclass AND mode = 'RowExclusiveLock' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

/**
 * The place up to which no more events can appear. Transactions commit out of order, but each holds a lock on the table from
 * before it draws a number. So this waits for those who hold it now, and gives undefined if they take too long.
 */
export async function readWatermark(sql: Sql): Promise<EventCursor | undefined> {
  const [newest] = await sql.query<EventCursor>(
    `SELECT (SELECT coalesce(max(epoch), 0) FROM recoveries)::float8 AS epoch, (SELECT coalesce(max(seq), 0) FROM events)::float8 AS seq
     WHERE ${ASSERT_FIT}`,
  );
  const deadline = Date.now() + PATIENCE_MS;
  let writers = await sql.query<{ id: string }>(WRITERS);
  for (let pauseMs = 2; writers.length > 0; pauseMs *= 1.5) {
    if (Date.now() > deadline) return undefined;
    await sleep(pauseMs);
    writers = await sql.query<{ id: string }>(`${WRITERS} AND virtualtransaction = ANY($1)`, [
      writers.map(({ id }) => id),
    ]);
  }
  return newest;
}

/** Where to read on from. After a recovery that is where the database was last whole, so events come twice and none is skipped. */
export async function resumeAfter(sql: Sql, cursor: EventCursor, watermark: EventCursor): Promise<number> {
  if (cursor.epoch === watermark.epoch) return cursor.seq;
  const [row] = await sql.query<{ seq: number | null }>(
    'SELECT min(whole_through)::float8 AS seq FROM recoveries WHERE epoch > $1',
    [cursor.epoch],
  );
  return Math.min(cursor.seq, row?.seq ?? 0);
}

/** Call it before a recovery stores anything. */
export async function noteRecovery(sql: Sql): Promise<void> {
  await sql.query(
    `INSERT INTO recoveries (epoch, whole_through)
     SELECT (1000 * extract(epoch FROM clock_timestamp()))::bigint, coalesce(max(seq), 0) FROM events`,
  );
}
