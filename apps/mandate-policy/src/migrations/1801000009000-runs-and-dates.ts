import { OneWayMigration, type Sql } from '#eventing';

export class RunsAndDates1801000009000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE payments ADD pay_at timestamptz, ADD run_id text COLLATE "C", ADD run_line integer,
        ADD retries text COLLATE "C", ADD concerns json, ADD sent_at timestamptz;
      CREATE INDEX payments_by_sending ON payments (sent_at) WHERE sent_at IS NOT NULL;
      CREATE INDEX payments_by_run ON payments (run_id, run_line) WHERE run_id IS NOT NULL;
      CREATE INDEX unreleased_by_run ON payments (run_id, run_line) WHERE run_id IS NOT NULL AND status IN ('held', 'scheduled');
      CREATE INDEX payments_by_retried ON payments (retries) WHERE retries IS NOT NULL;
      CREATE INDEX scheduled_by_date ON payments (pay_at) WHERE status = 'scheduled' AND run_id IS NULL;
      CREATE INDEX dated_by_payee ON payments ((payee || ''), pay_at) WHERE pay_at IS NOT NULL;
      CREATE INDEX dated_by_recipient ON payments ((recipient || ''), pay_at) WHERE pay_at IS NOT NULL;
      DROP INDEX holds_by_expiry;
      CREATE INDEX holds_by_expiry ON payments (hold_expires_at, id) WHERE status = 'held' AND run_id IS NULL;

      -- What counts at each date, with fees. A run of any size is one row for each of its budgets.
      CREATE TABLE dated_sums (
        budget_id text, at_ms bigint, cents bigint NOT NULL, count integer NOT NULL, PRIMARY KEY (budget_id, at_ms)
      ) WITH (fillfactor = 70);

      -- An empty budget stands for all.
      CREATE TABLE schedule_drops (budget_id text PRIMARY KEY, dropped_at timestamptz NOT NULL);

      CREATE TABLE runs (
        id text COLLATE "C" PRIMARY KEY,
        stream text NOT NULL,
        budget_ids text[] NOT NULL,
        agent text NOT NULL,
        name_key text NOT NULL,
        key_hash text NOT NULL UNIQUE,
        status text NOT NULL,
        currency text NOT NULL,
        -- Its date, or else when it was opened.
        due_at timestamptz NOT NULL,
        -- When it ended, or its date if that is later. Infinity while it is open.
        until timestamptz NOT NULL,
        retry_of text COLLATE "C",
        state json NOT NULL
      );
      CREATE UNIQUE INDEX runs_by_name ON runs (stream, name_key) WHERE status <> 'denied';
      CREATE INDEX runs_by_root ON runs (stream, id);
      CREATE INDEX runs_by_agent ON runs (agent, id);
      CREATE INDEX runs_by_status ON runs (status, id);
      CREATE INDEX runs_by_end ON runs (until) WHERE status <> 'denied';
      CREATE INDEX runs_by_retried ON runs (retry_of) WHERE retry_of IS NOT NULL;
    `);
  }
}
