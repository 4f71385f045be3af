import type { MigrationInterface, QueryRunner } from 'typeorm';

const EXPECTED_AND_ACCEPTED = `
  CREATE TABLE expected_payments (
    id text PRIMARY KEY,
    terms jsonb NOT NULL,
    stated_by jsonb NOT NULL,
    stated_at timestamptz NOT NULL,
    confirmation jsonb,
    ending jsonb,
    -- Null while it waits for a second person.
    in_force_since timestamptz,
    valid_from timestamptz NOT NULL,
    ends_at timestamptz NOT NULL
  );
  -- Postgres cannot change the expression of a generated column.
  ALTER TABLE findings DROP COLUMN status, ADD COLUMN expected_id text, ADD COLUMN acceptance jsonb,
    ADD COLUMN proposed_acceptance jsonb;
  ALTER TABLE findings ADD COLUMN status text GENERATED ALWAYS AS (
    CASE WHEN closed_at IS NOT NULL THEN 'closed' WHEN acceptance IS NOT NULL THEN 'accepted'
      WHEN expected_id IS NOT NULL THEN 'expected' WHEN explanation IS NULL THEN 'open' ELSE 'explained' END
  ) STORED;
  CREATE INDEX ON findings (expected_id, at) WHERE status = 'expected';
  CREATE INDEX ON findings (at) WHERE acceptance IS NOT NULL;`;

/** Release 1 leaves these null. */
const FOR_THE_JOURNAL = `
  ALTER TABLE payments ADD COLUMN invoice text, ADD COLUMN audience text, ADD COLUMN intent text, ADD COLUMN metadata jsonb;
  CREATE INDEX ON payments (id) WHERE decision = 'approved' AND intent IS NULL;
  ALTER TABLE book_rows ADD COLUMN fee numeric, ADD COLUMN fee_currency text;
  CREATE OR REPLACE VIEW classed_rows AS
    SELECT load_id, at, transaction_id, state, amount, currency, accounts, payment_id, related_id, name, description,
      CASE WHEN kind <> 'unknown' OR load_id = 0 THEN kind ELSE coalesce((
        SELECT class.kind FROM type_classes AS class WHERE class.name = description
          AND (class.kind = 'payment' OR amount >= 0 OR (accounts = '' AND book_rows.name IS NULL))
      ), kind) END AS kind, fee, fee_currency
    FROM book_rows;
  CREATE OR REPLACE VIEW sightings AS
    SELECT 'webhook' AS source, transaction_id, kind, state, at, amount, currency, accounts, payment_id, related_id,
      NULL AS name, NULL AS description
    FROM webhooks WHERE transaction_id IS NOT NULL
    UNION ALL
    SELECT CASE load_id WHEN 0 THEN 'search' ELSE 'statement' END, transaction_id, kind, state, at, amount, currency,
      accounts, payment_id, related_id, name, description
    FROM classed_rows WHERE load_id = 0 OR load_id IN (SELECT load_id FROM counted_loads);`;

export class Accounting1800000000019 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(EXPECTED_AND_ACCEPTED + FOR_THE_JOURNAL);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Records are never dropped; restore a backup instead'));
  }
}
