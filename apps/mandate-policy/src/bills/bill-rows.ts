import { billOf, billStateOf, marksOf, type BillRow, type BillState, type Mark } from '#spending';
import { columnsNamed, type Sql } from '#eventing';

export const BILL_COLUMNS = `id, stream, budget_ids, agent, task, key_id, status, status_detail, review, cents, currency,
  payee, recipient, invoice, invoice_total, documents, repeats, pay_at`;

export interface RowChange<Row> {
  readonly before: Row | undefined;
  readonly after: Row;
}

const filedAs = (row: BillRow | undefined): BillState =>
  !row ? 'freed' : row.status === 'held' ? 'counted' : billStateOf(row);

/** Keeps `bill_marks` to the payments that can stop another, so that no search wades through freed ones. */
export async function fileBills(sql: Sql, changes: readonly RowChange<BillRow>[]): Promise<void> {
  const [added, removed]: [[Mark, string][], [Mark, string][]] = [[], []];
  for (const { before, after } of changes) {
    if (filedAs(before) === filedAs(after)) continue;
    const bill = billOf(after);
    const [was, is] = [marksOf(bill, filedAs(before)), marksOf(bill, filedAs(after))];
    for (const mark of is) if (!was.includes(mark)) added.push([mark, after.id]);
    for (const mark of was) if (!is.includes(mark)) removed.push([mark, after.id]);
  }
  const write = (statement: string, pairs: readonly [Mark, string][]): Promise<unknown> | undefined =>
    pairs.length === 0 ? undefined : sql.query(statement, columnsNamed(pairs, 0, 1));
  await Promise.all([
    write('INSERT INTO bill_marks (mark, payment_id) SELECT * FROM unnest($1::bigint[], $2::text[])', added),
    write(
      // By address, since a join might read every payment that has one of these marks.
      `DELETE FROM bill_marks WHERE ctid = ANY(ARRAY(
         SELECT (SELECT ctid FROM bill_marks WHERE mark = gone.mark AND payment_id = gone.id)
         FROM unnest($1::bigint[], $2::text[]) AS gone (mark, id)))`,
      removed,
    ),
  ]);
}
