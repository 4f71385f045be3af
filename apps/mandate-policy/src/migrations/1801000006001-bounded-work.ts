import { OneWayMigration, type Sql } from '#eventing';

/** Only a denial has no cents. No other index has these expressions, so a plan that was made for empty tables uses them too. */
const indexesBy = (column: string): string => `
  CREATE INDEX payments_of_root_by_${column} ON payments (hashtextextended(stream || ' ' || ${column}, 0), (id || '')) WHERE cents > 0;
  CREATE INDEX payments_of_task_by_${column} ON payments ((${column} || ''), budget_ids COLLATE "C", (id || ''))
    WHERE task IS NOT NULL AND cents > 0;`;

export class BoundedWork1801000006001 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ${indexesBy('payee')}
      ${indexesBy('recipient')}
      CREATE INDEX holds_by_expiry ON payments (hold_expires_at, id) WHERE status = 'held';

      -- An empty payee or recipient matches no payment. No counted payment is older than oldest_id.
      CREATE TABLE shared_totals (
        budget_id text, payee text, recipient text COLLATE "C", key text,
        start_id text COLLATE "C" NOT NULL, oldest_id text COLLATE "C" NOT NULL, cents bigint NOT NULL, count integer NOT NULL,
        PRIMARY KEY (budget_id, payee, recipient, key)
      ) WITH (fillfactor = 70);
      CREATE INDEX shared_totals_by_recipient ON shared_totals (budget_id, recipient);

      CREATE FUNCTION respect_freeze() RETURNS void LANGUAGE plpgsql AS $$
      BEGIN
        LOCK TABLE spending_freeze IN ROW SHARE MODE;
        IF EXISTS (SELECT FROM spending_freeze) THEN
          RAISE serialization_failure USING MESSAGE = 'Spending was frozen meanwhile';
        END IF;
      END $$;
    `);
  }
}
