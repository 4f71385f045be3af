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

/** SQL cannot search packed events, so this comes before they are packed. */
export class FactsFromEvents1801000006000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      -- Neither is a projection. The service turns the first into the second when it starts.
      CREATE TABLE dating_clues (id text COLLATE "C" PRIMARY KEY, stated_ms bigint NOT NULL, preceded_ms bigint NOT NULL, deadline_ms bigint);
      -- The span runs from the time that the payment states to the true one.
      CREATE TABLE misdated_payments (id text COLLATE "C" PRIMARY KEY, span int8range NOT NULL);
      CREATE INDEX misdated_payments_by_span ON misdated_payments USING gist (span);
      ${COLLECT_CLUES};

      -- Keys are sorted in an event, so the first "deadline" is the approval's own and not one of its metadata.
      ALTER TABLE payments ADD deadline timestamptz;
      UPDATE payments SET deadline = (
        SELECT substring(message FROM '"deadline":"([^"]+)"')::timestamptz FROM events
        WHERE events.stream = payments.stream AND position = approval_position
      ) WHERE status IN ('approved', 'awaiting_payer', 'pending', 'unknown');

      ALTER TABLE mandates ADD COLUMN registered_by jsonb;
      UPDATE mandates SET registered_by = data -> 'by' FROM (
        SELECT message::jsonb #> '{event,data}' AS data FROM events WHERE type LIKE 'outlay.mandate.registered.%' OFFSET 0
      ) AS registered WHERE id = data ->> 'mandateId';

      UPDATE payments SET approvals = json_build_object('tiers', tiers, 'given', coalesce(approvals -> 'given', '[]')) FROM (
        SELECT stream, position, message::json #> '{event,data,tiers}' AS tiers FROM events WHERE type LIKE 'outlay.payment.held.%' OFFSET 0
      ) AS held
      WHERE verdict = 'HOLD' AND held.stream = payments.stream AND position = decision_position AND tiers IS NOT NULL AND approvals -> 'tiers' IS NULL;
    `);
  }
}
