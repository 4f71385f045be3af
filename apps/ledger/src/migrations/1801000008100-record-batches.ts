import { OneWayMigration, type LongMigration, type MigrationProgress, type Sql } from '#eventing';
import { insertRecords, type NewRecord } from '../chain/stored-records.js';

const STEP = { records: 1_024, bytes: 4_000_000 };

const TABLES = `
  CREATE TABLE record_batches (
    first bigint PRIMARY KEY,
    count smallint NOT NULL CHECK (count > 0),
    -- The id of the key that the row's only record announces.
    announces text,
    event_ids uuid[] NOT NULL,
    -- The first 64 bits of the SHA-256 of each ref, and the line of the record that it leads to.
    refs bigint[] NOT NULL,
    ref_lines smallint[] NOT NULL,
    -- For each record its leaf hash, then the hash of each subtree that it completes.
    hashes bytea NOT NULL,
    -- A gzip file with a record on each line.
    records bytea NOT NULL
  );
  -- None of it would compress, and a proof reads only a slice of the hashes.
  ALTER TABLE record_batches ALTER hashes SET STORAGE EXTERNAL, ALTER records SET STORAGE EXTERNAL,
    ALTER event_ids SET STORAGE EXTERNAL, ALTER event_ids SET STATISTICS 0,
    ALTER refs SET STORAGE EXTERNAL, ALTER refs SET STATISTICS 0, ALTER ref_lines SET STATISTICS 0;
  CREATE INDEX record_batches_announcing ON record_batches (announces) WHERE announces IS NOT NULL;
  CREATE INDEX record_batches_by_event ON record_batches USING gin (event_ids) WITH (fastupdate = off);
  CREATE INDEX record_batches_by_ref ON record_batches USING gin (refs) WITH (fastupdate = off);

  -- The planner does not count the cost of fetching arrays, and would rather scan the table.
  CREATE FUNCTION chained_events(ids uuid[]) RETURNS SETOF uuid LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
    BEGIN RETURN QUERY SELECT unnest(event_ids) FROM record_batches WHERE event_ids && ids INTERSECT SELECT unnest(ids); END $$;
  CREATE FUNCTION batches_with_refs(wanted bigint[], most int)
    RETURNS TABLE (first bigint, count smallint, lines smallint[], records bytea)
    LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_indexscan = off SET plan_cache_mode = force_generic_plan AS $$
    BEGIN RETURN QUERY SELECT b.first, b.count,
      ARRAY(SELECT DISTINCT line FROM unnest(refs, ref_lines) AS r (ref, line) WHERE ref = ANY(wanted) ORDER BY 1), b.records
      FROM record_batches AS b WHERE refs && wanted ORDER BY b.first LIMIT most; END $$;

  CREATE INDEX refs_by_record ON refs (idx)`;

/** Copies what is stored and recomputes nothing, so that an altered ledger stays altered. */
export class RecordBatches1801000008100 extends OneWayMigration implements LongMigration {
  async step(sql: Sql): Promise<MigrationProgress | undefined> {
    // An older replica that still appends waits for this step, and the next one copies its records.
    await sql.query('SELECT FROM head FOR UPDATE');
    const [state] = await sql.query<{ begun: boolean; total: number }>(
      `SELECT to_regclass('record_batches') IS NOT NULL AS begun, (SELECT max(idx) + 1 FROM records)::float8 AS total`,
    );
    if (!state?.begun) await sql.query(TABLES);
    const records = await sql.query<NewRecord>(
      `SELECT idx::float8 AS index, event_id AS "eventId", announces, hashes, record,
         ARRAY(SELECT ref FROM refs WHERE refs.idx = next.idx) AS refs
       FROM (
         SELECT *, sum(octet_length(record)) OVER (ORDER BY idx) - octet_length(record) AS bytes_before FROM records
         WHERE idx >= coalesce((SELECT first + count FROM record_batches ORDER BY first DESC LIMIT 1), $3::bigint)
         ORDER BY idx LIMIT $1
       ) AS next WHERE bytes_before < $2 ORDER BY idx`,
      [STEP.records, STEP.bytes, Number.MIN_SAFE_INTEGER],
    );
    await insertRecords(sql, records);
    const last = records.at(-1);
    return last && { what: 'records', done: last.index + 1, total: state?.total ?? 0 };
  }

  async up(sql: Sql): Promise<void> {
    await sql.query('DROP TABLE records, refs');
  }
}
