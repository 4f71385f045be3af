import type { Sql } from '#eventing';
import type { StatementSummary } from '#statements';
import { NEEDS_JUDGING } from '../store/book-rows.js';

/** A load is the rows of one upload. They are written in batches, and count for nothing until it is finished. */
export async function startLoad(sql: Sql): Promise<string> {
  const [load] = await sql.query<{ id: string }>('INSERT INTO loads DEFAULT VALUES RETURNING id');
  return (load as { id: string }).id;
}

/** Call it in the transaction that records the import. */
export async function finishLoad(
  tx: Sql,
  loadId: string,
  importId: string,
  {
    warnings,
    balances,
    countedSeconds,
  }: { warnings: readonly string[] } & Pick<StatementSummary, 'balances' | 'countedSeconds'>,
): Promise<void> {
  const isChecked = countedSeconds?.every(({ isCounted }) => isCounted !== null) ?? false;
  const finished = await tx.query(
    'UPDATE loads SET import_id = $2, warnings = $3, balances = $4, shows_balances = $5 WHERE id = $1 RETURNING id',
    [loadId, importId, JSON.stringify(warnings), JSON.stringify(balances), isChecked],
  );
  if (finished.length === 0) throw new Error('The import took so long that its rows were dropped');
  await tx.query(
    // A debit that the balance counts did move money, whatever its type or status says.
    `UPDATE book_rows SET is_counted = "isCounted",
       kind = CASE WHEN "isCounted" AND amount < 0 AND kind = 'memo' THEN 'unknown' ELSE kind END,
       state = CASE WHEN "isCounted" AND state = 'failed' THEN 'reversed' ELSE state END
     FROM json_to_recordset($2) AS given (currency text, "atMs" bigint, doubt text, "isCounted" boolean)
     WHERE load_id = $1 AND book_rows.currency = given.currency AND at = to_timestamp("atMs" / 1000)
       AND is_counted IS NULL AND doubt = CASE WHEN kind = 'memo' AND fee IS NOT NULL THEN 'memo'
         WHEN kind IN ('hold', 'memo') THEN NULL WHEN state = 'failed' THEN 'failed'
         WHEN state = 'pending' THEN CASE WHEN amount < 0 THEN 'pending_debit' ELSE 'pending_credit' END END`,
    [loadId, JSON.stringify(countedSeconds ?? [])],
  );
  // No finding opens before we have caught up, so judging a row sooner would only mean judging it twice.
  await tx.query(
    `INSERT INTO queue (subject, at, awaits)
     SELECT transaction_id, at, 'catch_up' FROM book_rows WHERE load_id = $1 AND ${NEEDS_JUDGING}`,
    [loadId],
  );
}

/** It leaves a finished load alone, so it is safe after a commit whose answer was lost. */
export async function dropUnfinishedLoad(sql: Sql, loadId: string): Promise<void> {
  await sql.query(
    `WITH dropped AS (DELETE FROM loads WHERE id = $1 AND import_id IS NULL RETURNING id)
     DELETE FROM book_rows WHERE load_id IN (SELECT id FROM dropped)`,
    [loadId],
  );
}

/** Drops the rows of imports that were withdrawn, replaced or cut off by a crash, and has what rested on them judged again. */
export async function dropDeadLoads(sql: Sql): Promise<void> {
  await sql.query(
    `WITH dead AS (
       DELETE FROM loads WHERE id NOT IN (SELECT load_id FROM counted_loads)
         AND (import_id IS NOT NULL OR started_at < now() - interval '1 hour')
       RETURNING id, import_id
     ), dropped AS (
       DELETE FROM book_rows WHERE load_id = ANY(ARRAY(SELECT id FROM dead))
       RETURNING load_id, at, kind, amount, ARRAY[transaction_id, payment_id, related_id] AS subjects
     )
     INSERT INTO queue (subject, at)
     SELECT subject, at FROM dropped, unnest(subjects) AS subject
     WHERE subject IS NOT NULL AND ${NEEDS_JUDGING} AND load_id IN (SELECT id FROM dead WHERE import_id IS NOT NULL)`,
  );
}
