import { OneWayMigration, type Sql } from '#eventing';

/** Only a denial has no cents. No other index has these expressions, so a plan that was made for empty tables uses them too. */
const indexesBy = (column: string): string => `
  CREATE INDEX payments_of_root_by_${column} ON payments (hashtextextended(stream || ' ' || ${column}, 0), (id || '')) WHERE cents > 0;
  CREATE INDEX payments_of_task_by_${column} ON payments ((${column} || ''), budget_ids COLLATE "C", (id || ''))
    WHERE task IS NOT NULL AND cents > 0;`;

export class StopsMetersAndLocks1801000008050 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      -- A task's key may end twice: by its own revocation, and with a key that it descends from.
      CREATE TABLE revoked_keys (
        key_id text NOT NULL,
        revoked_key_id text NOT NULL,
        revoked_at timestamptz NOT NULL,
        PRIMARY KEY (key_id, revoked_key_id)
      );
      CREATE INDEX revoked_keys_by_cause ON revoked_keys (revoked_key_id);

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

      ${indexesBy('payee')}
      ${indexesBy('recipient')}
      CREATE INDEX holds_by_expiry ON payments (hold_expires_at, id) WHERE status = 'held';

      CREATE FUNCTION respect_freeze() RETURNS void LANGUAGE plpgsql AS $$
      BEGIN
        LOCK TABLE spending_freeze IN ROW SHARE MODE;
        IF EXISTS (SELECT FROM spending_freeze) THEN
          RAISE serialization_failure USING MESSAGE = 'Spending was frozen meanwhile';
        END IF;
      END $$;

      -- Meters are sums of payments, and are made when they are first needed.
      -- An empty payee or recipient matches no payment. With both empty, the meter counts all payments.
      CREATE TABLE meters (
        budget_id text, payee text COLLATE "C", recipient text COLLATE "C", key text, measure text NOT NULL,
        start_ms bigint NOT NULL, cents bigint NOT NULL, count integer NOT NULL, oldest_ms bigint, is_oldest_freed boolean NOT NULL,
        PRIMARY KEY (budget_id, payee, recipient, key)
      ) WITH (fillfactor = 70);
      CREATE INDEX meters_by_recipient ON meters (budget_id, recipient);

      -- For an agent's feed.
      CREATE INDEX stream_runs_by_number ON stream_runs (stream_number, seq);

      CREATE TABLE locks (name text COLLATE "C" PRIMARY KEY, version bigint NOT NULL) WITH (fillfactor = 70);
    `);
  }
}
