import { OneWayMigration, type Sql } from '#eventing';

/** A payout that comes back may do so under another id, and a later outcome then replaces `transfer_id`. */
export class FirstTransferId1801000006000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE payments ADD COLUMN first_transfer_id text;
      UPDATE payments SET first_transfer_id = transfer_id WHERE outcome = 'pending' AND item_id IS NOT NULL AND NOT is_resolved;
      CREATE INDEX ON payments (first_transfer_id) WHERE first_transfer_id IS NOT NULL;

      -- Earlier releases took such a payout for a second one. Judging it again closes those findings.
      INSERT INTO queue (subject, at)
      SELECT id, at FROM payments WHERE outcome = 'returned' AND id IN (SELECT payment_id FROM findings WHERE closed_at IS NULL);
    `);
  }
}
