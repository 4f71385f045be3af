import type { MigrationInterface, QueryRunner } from 'typeorm';

const FROM_OWN_EVENTS = `
  CREATE TABLE webhooks (
    event_id text PRIMARY KEY,
    transmission_hash text NOT NULL,
    body_hash text NOT NULL,
    at timestamptz NOT NULL,
    transaction_id text, kind text, state text, amount numeric, currency text, accounts text,
    payment_id text, related_id text
  );
  CREATE INDEX ON webhooks (transmission_hash);
  CREATE INDEX ON webhooks (at);
  CREATE INDEX ON webhooks (transaction_id);
  CREATE INDEX ON webhooks (payment_id);
  CREATE INDEX ON webhooks (related_id) WHERE related_id IS NOT NULL;
  CREATE TABLE statements (
    id text PRIMARY KEY,
    facts jsonb NOT NULL,
    imported_at timestamptz NOT NULL,
    import_id text NOT NULL,
    withdrawal jsonb
  );
  CREATE TABLE findings (
    id text PRIMARY KEY,
    kind text NOT NULL,
    subject text NOT NULL,
    payment_id text,
    reference text,
    message text NOT NULL,
    at timestamptz NOT NULL,
    amount text NOT NULL,
    currency text NOT NULL,
    opened_at timestamptz NOT NULL,
    explanation jsonb,
    closed_at timestamptz,
    status text GENERATED ALWAYS AS (
      CASE WHEN closed_at IS NOT NULL THEN 'closed' WHEN explanation IS NULL THEN 'open' ELSE 'explained' END
    ) STORED
  );
  CREATE INDEX ON findings (subject);
  CREATE INDEX ON findings (at);
  CREATE INDEX ON findings (opened_at, id);
  CREATE TABLE closes (id text PRIMARY KEY, from_at timestamptz NOT NULL, to_at timestamptz NOT NULL, view jsonb NOT NULL);`;

const FROM_OTHERS_EVENTS = `
  -- A decision and its outcome come on different topics, so either half can be missing for a while.
  CREATE TABLE payments (
    id text PRIMARY KEY,
    decision text, decided_at timestamptz, rule text,
    agent text, task text, mandate_id text, approver text,
    amount text, currency text, rail text, payee_id text, payee_name text, account text,
    outcome text, outcome_position bigint NOT NULL DEFAULT 0, paid_at timestamptz,
    transfer_id text, item_id text, fee jsonb,
    is_resolved boolean NOT NULL DEFAULT false,
    is_escalated boolean NOT NULL DEFAULT false,
    at timestamptz GENERATED ALWAYS AS (coalesce(paid_at, decided_at)) STORED,
    is_unsettled boolean GENERATED ALWAYS AS (
      decision = 'approved' AND coalesce(outcome, 'pending') IN ('awaiting_payer', 'pending', 'unknown')
    ) STORED
  );
  CREATE INDEX ON payments (at);
  CREATE INDEX ON payments (transfer_id) WHERE transfer_id IS NOT NULL;
  CREATE INDEX ON payments (decided_at) WHERE is_unsettled;`;

/** Events hold these only by hash. What gives coverage is kept beside the rows, so that a restore loses both or neither. */
const FROM_PAYPALS_BOOKS = `
  CREATE TABLE book_rows (
    -- 0 is Transaction Search; any other is an upload.
    load_id bigint NOT NULL,
    search_key text,
    at timestamptz NOT NULL,
    transaction_id text NOT NULL, kind text NOT NULL, state text NOT NULL,
    amount numeric NOT NULL, currency text NOT NULL, accounts text NOT NULL,
    payment_id text, related_id text, name text, description text NOT NULL
  );
  CREATE UNIQUE INDEX ON book_rows (search_key) WHERE search_key IS NOT NULL;
  CREATE INDEX ON book_rows (load_id, at);
  CREATE INDEX ON book_rows (transaction_id);
  CREATE INDEX ON book_rows (payment_id) WHERE payment_id IS NOT NULL;
  CREATE INDEX ON book_rows (related_id) WHERE related_id IS NOT NULL;
  CREATE INDEX ON book_rows (at) WHERE load_id = 0 AND state = 'pending';
  -- An upload's rows count only while the event that recorded it, import_id, is the last word on its statement.
  CREATE TABLE loads (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    import_id text UNIQUE,
    started_at timestamptz NOT NULL DEFAULT now()
  );
  CREATE VIEW counted_loads AS
    SELECT loads.id AS load_id, statements.id AS statement_id FROM loads JOIN statements USING (import_id)
    WHERE withdrawal IS NULL;
  CREATE TABLE statement_texts (id text PRIMARY KEY, name text, problems jsonb NOT NULL, declaration text NOT NULL);
  CREATE TABLE closed_reports (close_id text PRIMARY KEY, report text NOT NULL);
  CREATE TABLE progress (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    installed_at timestamptz NOT NULL DEFAULT date_trunc('second', now()),
    searched jsonb NOT NULL DEFAULT '[]',
    webhooks_checked_until timestamptz NOT NULL DEFAULT now()
  );
  INSERT INTO progress DEFAULT VALUES;`;

const FOR_MATCHING = `
  CREATE VIEW sightings AS
    SELECT 'webhook' AS source, transaction_id, kind, state, at, amount, currency, accounts, payment_id, related_id,
      NULL AS name
    FROM webhooks WHERE transaction_id IS NOT NULL
    UNION ALL
    SELECT CASE load_id WHEN 0 THEN 'search' ELSE 'statement' END, transaction_id, kind, state, at, amount, currency,
      accounts, payment_id, related_id, name
    FROM book_rows WHERE load_id = 0 OR load_id IN (SELECT load_id FROM counted_loads);
  CREATE TABLE matches (payment_id text PRIMARY KEY, transaction_id text NOT NULL, is_in_books boolean NOT NULL);
  CREATE TABLE queue (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subject text NOT NULL,
    at timestamptz,
    awaits text CHECK (awaits IN ('catch_up', 'outcome')),
    queued_at timestamptz NOT NULL DEFAULT clock_timestamp()
  );`;

export class ReconciliationTables1798000001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(FROM_OWN_EVENTS + FROM_OTHERS_EVENTS + FROM_PAYPALS_BOOKS + FOR_MATCHING);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Records are never dropped; restore a backup instead'));
  }
}
