import { intoRows, pack, ROW_LIMIT } from '../../log/packing.js';
import type { Sql } from '../database.js';
import type { LongMigration, MigrationProgress } from '../migrate.js';
import { OneWayMigration } from '../one-way-migration.js';
import { hasRows } from '../queries.js';

const STEP = { events: 5_000, bytes: 8_000_000 };

const TABLES = `
  ALTER TABLE streams ADD COLUMN number bigint GENERATED ALWAYS AS IDENTITY;
  CREATE TABLE event_batches (seq bigint PRIMARY KEY, size smallint NOT NULL, messages bytea NOT NULL);
  ALTER TABLE event_batches ALTER messages SET STORAGE EXTERNAL;
  CREATE TABLE stream_runs (stream_number bigint, position bigint, seq bigint NOT NULL, PRIMARY KEY (stream_number, position));`;

const identityOf = (table: string): string =>
  `concat('/', '${table}'::regclass::oid, '/', pg_relation_filepath('${table}'), '/')`;

/** Packs stored events into batches. Each keeps its number, so cursors and fills go on where they were. */
export class EventBatches1801000008000 extends OneWayMigration implements LongMigration {
  async step(sql: Sql): Promise<MigrationProgress | undefined> {
    if (await hasRows(sql, `SELECT WHERE to_regclass('event_batches') IS NULL`)) await sql.query(TABLES);
    const events = await sql.query<{ seq: number; message: string; total: number }>(
      `SELECT seq::float8, message, (SELECT max(seq)::float8 FROM events) AS total FROM (
         SELECT seq, message, sum(octet_length(message)) OVER (ORDER BY seq) - octet_length(message) AS bytes FROM events
         WHERE seq > (SELECT coalesce(max(seq), 0) FROM event_batches) ORDER BY seq LIMIT ${STEP.events}
       ) AS sized WHERE bytes < ${STEP.bytes} ORDER BY sized.seq`,
    );
    const last = events.at(-1);
    if (!last) return undefined;
    const rows = intoRows(
      events,
      ({ message }) => message,
      (event, previous) => event.seq !== previous.seq + 1,
    );
    await sql.query(
      `WITH batch AS (INSERT INTO event_batches (seq, size, messages) SELECT * FROM unnest($1::bigint[], $2::int[], $3::bytea[]) RETURNING seq)
       INSERT INTO stream_runs (stream_number, position, seq) SELECT (SELECT number FROM streams WHERE id = stream), position, seq FROM (
         SELECT seq, stream, position, lead(stream) OVER (ORDER BY seq) AS next FROM events WHERE seq BETWEEN $4 AND $5
       ) AS event WHERE next IS DISTINCT FROM stream OR seq IN (SELECT seq FROM batch)`,
      [
        rows.map((row) => row.at(-1)?.seq),
        rows.map(({ length }) => length),
        rows.map((row) => pack(row.map(({ message }) => message))),
        events[0]?.seq,
        last.seq,
      ],
    );
    return { what: 'events', done: last.seq, total: last.total };
  }

  async up(sql: Sql): Promise<void> {
    await sql.query(`
      CREATE SEQUENCE event_numbers INCREMENT ${ROW_LIMIT.lines} MINVALUE 0;
      SELECT setval('event_numbers', nextval(pg_get_serial_sequence('events', 'seq')));

      -- A batch is published whole if any of its events waited. Consumers pass over what they have had.
      CREATE TEMP TABLE queued ON COMMIT DROP AS
        SELECT (SELECT min(seq) FROM event_batches WHERE seq >= outbox.seq) AS seq, min(queued_at) AS queued_at FROM outbox GROUP BY 1;
      TRUNCATE outbox;
      ALTER TABLE outbox ADD COLUMN size smallint NOT NULL;
      INSERT INTO outbox (seq, queued_at, size) SELECT seq, queued_at, size FROM queued JOIN event_batches USING (seq);

      -- A new table would pass for a restored dump.
      UPDATE service_state SET verified_incarnation = replace(verified_incarnation, ${identityOf('events')}, ${identityOf('event_batches')});
      DROP TABLE events, inbox;
      ALTER TABLE event_batches RENAME TO events;

      CREATE FUNCTION assert_current(is_current boolean) RETURNS boolean LANGUAGE plpgsql AS $$
      BEGIN
        IF is_current THEN RETURN true; END IF;
        RAISE serialization_failure USING MESSAGE = 'What this transaction read has changed since';
      END $$;
    `);
  }
}
