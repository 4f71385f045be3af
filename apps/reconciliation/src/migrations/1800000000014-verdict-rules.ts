import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Release 1 leaves these columns null, also while it runs beside a later one, which marks what is to be checked again. */
const REVIEWS = `
  ALTER TABLE book_rows ADD COLUMN is_reviewed boolean;
  CREATE INDEX ON book_rows (at) WHERE is_reviewed IS NULL AND amount < 0;
  -- review: for an import by release 1, the fields of its statement that today's rules change.
  ALTER TABLE loads ADD COLUMN warnings jsonb, ADD COLUMN review jsonb, ADD COLUMN balances jsonb;
  CREATE OR REPLACE VIEW counted_loads AS
    SELECT loads.id AS load_id, statements.id AS statement_id, warnings, review, balances
    FROM loads JOIN statements USING (import_id) WHERE withdrawal IS NULL;
  -- Release 1 passed over events that PayPal listed late.
  UPDATE progress SET webhooks_checked_until = installed_at;`;

const TYPE_CLASSES = `
  CREATE TABLE type_classes (name text PRIMARY KEY, kind text NOT NULL, classed jsonb NOT NULL);
  CREATE INDEX ON book_rows (description) WHERE kind = 'unknown';
  CREATE INDEX ON book_rows (at) WHERE kind = 'withdrawal';
  -- The rows with the kinds that people gave. A debit that names a counterparty is never made harmless so.
  CREATE VIEW classed_rows AS
    SELECT load_id, at, transaction_id, state, amount, currency, accounts, payment_id, related_id, name, description,
      CASE WHEN kind <> 'unknown' OR load_id = 0 THEN kind ELSE coalesce((
        SELECT class.kind FROM type_classes AS class WHERE class.name = description
          AND (class.kind = 'payment' OR amount >= 0 OR (accounts = '' AND book_rows.name IS NULL))
      ), kind) END AS kind
    FROM book_rows;
  CREATE OR REPLACE VIEW sightings AS
    SELECT 'webhook' AS source, transaction_id, kind, state, at, amount, currency, accounts, payment_id, related_id,
      NULL AS name
    FROM webhooks WHERE transaction_id IS NOT NULL
    UNION ALL
    SELECT CASE load_id WHEN 0 THEN 'search' ELSE 'statement' END, transaction_id, kind, state, at, amount, currency,
      accounts, payment_id, related_id, name
    FROM classed_rows WHERE load_id = 0 OR load_id IN (SELECT load_id FROM counted_loads);`;

const FOR_TRACES = `
  ALTER TABLE payments ADD COLUMN capture_id text;
  CREATE INDEX ON payments (capture_id) WHERE capture_id IS NOT NULL;
  CREATE INDEX ON payments (id) WHERE is_resolved;
  CREATE INDEX ON matches (transaction_id);`;

export class VerdictRules1800000000014 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(REVIEWS + TYPE_CLASSES + FOR_TRACES);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Records are never dropped; restore a backup instead'));
  }
}
