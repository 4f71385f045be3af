import { OneWayMigration, type Sql } from '#eventing';

/** SQL cannot search packed events, so this comes before they are packed. */
export class PaymentsAndFindings1801000006000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      -- A payout that comes back may do so under another id, and a later outcome then replaces transfer_id.
      ALTER TABLE payments ADD COLUMN first_transfer_id text;
      UPDATE payments SET first_transfer_id = transfer_id WHERE outcome = 'pending' AND item_id IS NOT NULL AND NOT is_resolved;
      CREATE INDEX ON payments (first_transfer_id) WHERE first_transfer_id IS NOT NULL;

      -- Earlier releases took such a payout for a second one. Judging it again closes those findings.
      INSERT INTO queue (subject, at)
      SELECT id, at FROM payments WHERE outcome = 'returned' AND id IN (SELECT payment_id FROM findings WHERE closed_at IS NULL);

      -- By default, earlier releases opened no finding for a withdrawal. Until these are judged again, their periods are not verified.
      INSERT INTO queue (subject, at, awaits)
      SELECT DISTINCT transaction_id, at, 'catch_up' FROM observations
      WHERE kind = 'withdrawal' AND amount < 0 AND state <> 'failed';

      ALTER TABLE findings ADD COLUMN notes jsonb NOT NULL DEFAULT '[]';
      UPDATE findings SET notes = noted.notes FROM (
        SELECT stream, jsonb_agg(jsonb_strip_nulls(jsonb_build_object('action', split_part(type, '.', 3), 'note', event #> '{data,note}',
          'by', event #> '{data,by}', 'at', event -> 'time')) ORDER BY position) AS notes
        FROM events, LATERAL (SELECT message::jsonb -> 'event' AS event) AS parsed
        WHERE type ~ '^outlay[.]finding[.](explained|accept)' GROUP BY stream
      ) AS noted WHERE stream = 'finding:' || findings.id;
    `);
  }
}
