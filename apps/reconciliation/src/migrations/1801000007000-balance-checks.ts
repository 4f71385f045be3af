import { OneWayMigration, type Sql } from '#eventing';

const COLUMNS = `
  ALTER TABLE book_rows ADD COLUMN changed_at timestamptz, ADD COLUMN is_counted boolean;
  CREATE INDEX ON book_rows (changed_at) WHERE changed_at IS NOT NULL;
  ALTER TABLE loads ADD COLUMN shows_balances boolean NOT NULL DEFAULT false;
  CREATE OR REPLACE VIEW counted_loads AS
    SELECT loads.id AS load_id, statements.id AS statement_id, warnings, review, balances, shows_balances
    FROM loads JOIN statements USING (import_id) WHERE withdrawal IS NULL;
  CREATE OR REPLACE VIEW classed_rows AS
    SELECT load_id, at, transaction_id, state, amount, currency, accounts, payment_id, related_id, name, description,
      CASE WHEN kind <> 'unknown' OR load_id = 0 THEN kind ELSE coalesce((
        SELECT class.kind FROM type_classes AS class WHERE class.name = description
          AND (class.kind = 'payment' OR amount >= 0 OR (accounts = '' AND book_rows.name IS NULL))
      ), kind) END AS kind, fee, fee_currency, search_key, changed_at, kind AS stored_kind,
      -- Where the source does not say. A deposit or conversion that funds a payment counts while it is pending.
      coalesce(is_counted, kind <> 'memo' AND state <> 'failed'
        AND (state <> 'pending' OR amount < 0 OR kind IN ('funding', 'conversion'))) AS is_counted
    FROM book_rows;`;

/** Release 2 did not keep which pending rows a file's balance counted. With a `review`, a file is read again when it is next imported. */
const STORED_FILES = `
  UPDATE loads SET shows_balances = true WHERE jsonb_typeof(balances) = 'array'
    AND NOT EXISTS (SELECT FROM book_rows WHERE load_id = loads.id AND state IN ('pending', 'failed'));
  UPDATE loads SET review = '{}' WHERE jsonb_typeof(balances) = 'array' AND NOT shows_balances AND review IS NULL;`;

/** What it takes to check the journal against the balances of its sources. */
export class BalanceChecks1801000007000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(COLUMNS + STORED_FILES);
  }
}
