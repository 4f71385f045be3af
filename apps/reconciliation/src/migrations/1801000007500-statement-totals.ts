import { columnsNamed, OneWayMigration, type Sql } from '#eventing';
import { kindOfRow, type StatementRow } from '#statements';
import { Tally } from '../statements/tally.js';

const PAGE_ROWS = 10_000;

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
export class StatementTotals1801000007500 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query('ALTER TABLE statement_texts ADD COLUMN paid_out jsonb');
    await classNewNames(sql);
    const loads = await sql.query<{ loadId: string; statementId: string }>(
      'SELECT load_id AS "loadId", statement_id AS "statementId" FROM counted_loads',
    );
    for (const { loadId, statementId } of loads) await totalLoad(sql, loadId, statementId);
  }
}
