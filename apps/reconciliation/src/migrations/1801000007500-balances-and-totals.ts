import { columnsNamed, OneWayMigration, type Sql } from '#eventing';
import { kindOfRow, type StatementRow } from '#statements';
import { Tally } from '../statements/tally.js';

const PAGE_ROWS = 10_000;

/** What it takes to check the journal against the balances of its sources. */
const BALANCES = `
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

/** A name that Outlay knows cannot be classed by a person, so rows that bear a newly known one are classed here. */
async function classNewNames(sql: Sql): Promise<void> {
  const types = await sql.query<{ description: string; isDebit: boolean }>(
    `SELECT DISTINCT description, amount < 0 AS "isDebit" FROM book_rows
     WHERE kind = 'unknown' AND load_id <> 0 AND description NOT IN (SELECT name FROM type_classes WHERE kind <> 'unknown')`,
  );
  // A memo that is stored as unknown changed the balance, and still needs a look.
  const known = types
    .map((type) => ({ ...type, kind: kindOfRow(type.description, '', type.isDebit) }))
    .filter(({ kind }) => kind !== 'unknown' && kind !== 'memo');
  await sql.query(
    `WITH changed AS (
       UPDATE book_rows SET kind = given.kind, name = nullif(name, '')
       FROM unnest($1::text[], $2::boolean[], $3::text[]) AS given (description, is_debit, kind)
       WHERE book_rows.kind = 'unknown' AND load_id <> 0 AND book_rows.description = given.description
         AND (amount < 0) = is_debit
       RETURNING transaction_id, at, amount, book_rows.kind
     )
     INSERT INTO queue (subject, at, awaits)
     SELECT transaction_id, at, 'catch_up' FROM changed WHERE amount < 0 OR kind = 'reversal'`,
    columnsNamed(known, 'description', 'isDebit', 'kind'),
  );
}

async function totalLoad(sql: Sql, loadId: string, statementId: string): Promise<void> {
  const tally = new Tally();
  await sql.query(
    `DECLARE debits CURSOR FOR SELECT kind, state, amount::text, currency,
       CASE WHEN fee IS NOT NULL THEN json_build_object('amount', fee::text, 'currency', fee_currency) END AS fee
     FROM book_rows WHERE load_id = $1 AND (amount < 0 OR fee < 0)`,
    [loadId],
  );
  let rows: StatementRow[];
  while ((rows = await sql.query<StatementRow>(`FETCH ${PAGE_ROWS} FROM debits`)).length > 0)
    for (const row of rows) tally.add(row);
  await sql.query('CLOSE debits');
  await sql.query('UPDATE statement_texts SET paid_out = $2 WHERE id = $1', [
    statementId,
    JSON.stringify(tally.totals.paidOut),
  ]);
}

/** Earlier releases totalled only a statement's payments, and knew fewer French and Portuguese names. */
export class BalancesAndTotals1801000007500 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`${BALANCES} ${STORED_FILES} ALTER TABLE statement_texts ADD COLUMN paid_out jsonb`);
    await classNewNames(sql);
    const loads = await sql.query<{ loadId: string; statementId: string }>(
      'SELECT load_id AS "loadId", statement_id AS "statementId" FROM counted_loads',
    );
    for (const { loadId, statementId } of loads) await totalLoad(sql, loadId, statementId);
  }
}
