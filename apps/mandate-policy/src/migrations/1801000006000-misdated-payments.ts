import { OneWayMigration, type Sql } from '#eventing';

const msOf = (time: string): string => `(1000 * extract(epoch FROM ${time}))::bigint`;

/** What tells when a stored payment was truly decided: its deadline, and the decisions before it in its stream. */
export const COLLECT_CLUES = `
  INSERT INTO dating_clues (id, stated_ms, preceded_ms, deadline_ms)
  SELECT id, ${msOf('decided_at')}, ${msOf('max(decided_at) OVER (PARTITION BY stream ORDER BY decision_position)')}, (
    SELECT ${msOf(`(message::jsonb #>> '{event,data,deadline}')::timestamptz`)} FROM events
    WHERE events.stream = payments.stream AND position = decision_position
  )
  FROM payments WHERE verdict <> 'DENY' AND decided_at > now() - interval '400 days'`;

export class MisdatedPayments1801000006000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      -- Neither is a projection. The service turns the first into the second when it starts.
      CREATE TABLE dating_clues (id text COLLATE "C" PRIMARY KEY, stated_ms bigint NOT NULL, preceded_ms bigint NOT NULL, deadline_ms bigint);
      -- The span runs from the time that the payment states to the true one.
      CREATE TABLE misdated_payments (id text COLLATE "C" PRIMARY KEY, span int8range NOT NULL);
      CREATE INDEX misdated_payments_by_span ON misdated_payments USING gist (span);
      ${COLLECT_CLUES};
    `);
  }
}
