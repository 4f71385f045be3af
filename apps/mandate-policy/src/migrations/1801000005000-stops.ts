import { OneWayMigration, type Sql } from '#eventing';

export class Stops1801000005000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      -- Both follow from the stream "deployment" alone, so a replay may bring them before their payments.
      CREATE TABLE stops (
        position bigint PRIMARY KEY,
        cause text NOT NULL,
        subject text,
        stopped_by jsonb NOT NULL
      );
      CREATE INDEX stops_by_subject ON stops (subject);
      CREATE TABLE sending (
        payment_id text COLLATE "C" PRIMARY KEY,
        effect text,
        stop_position bigint,
        released_at timestamptz,
        renewed_until timestamptz,
        has_lapsed boolean NOT NULL DEFAULT false
      );
      CREATE INDEX sending_by_stop ON sending (stop_position) WHERE effect = 'end';

      -- Keys are sorted in an event, so the first "deadline" is the approval's own and not one of its metadata.
      ALTER TABLE payments ADD deadline timestamptz;
      UPDATE payments SET deadline = (
        SELECT substring(message FROM '"deadline":"([^"]+)"')::timestamptz FROM events
        WHERE events.stream = payments.stream AND position = approval_position
      ) WHERE status IN ('approved', 'awaiting_payer', 'pending', 'unknown');
    `);
  }
}
