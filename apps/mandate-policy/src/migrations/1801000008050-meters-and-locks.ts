import { OneWayMigration, type Sql } from '#eventing';

/** Meters are sums of `payments`, and are made again when they are first needed. */
export class MetersAndLocks1801000008050 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE budgets DROP COLUMN meters;
      DROP TABLE unattended_totals, shared_totals;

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
