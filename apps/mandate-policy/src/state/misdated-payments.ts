import { columnsOf, type Sql } from '#eventing';
import type { Span, Sum } from '#spending';
import { AMOUNT, IS_COUNTED } from './sums.js';

export const ANY_MISDATED = 'EXISTS (SELECT FROM misdated_payments)';

/** Less than this is the time between two readings of clocks that agree. */
const NOTICEABLE_MS = 1_000;

/**
 * Finds the payments of earlier releases that were decided later than they say. An approval's deadline is the database's
 * time plus `approvalSeconds`, which no event states and the migration cannot know. It has work only once.
 */
export async function findMisdated(sql: Sql, approvalSeconds: number): Promise<void> {
  if ((await sql.query('SELECT FROM dating_clues LIMIT 1')).length === 0) return;
  await sql.query(
    `WITH clues AS (
       DELETE FROM dating_clues RETURNING id, stated_ms,
         least(greatest(preceded_ms, deadline_ms - $1::bigint), (1000 * extract(epoch FROM now()))::bigint) AS true_ms
     )
     INSERT INTO misdated_payments (id, span) SELECT id, int8range(stated_ms, true_ms, '(]') FROM clues
     WHERE true_ms > stated_ms + ${NOTICEABLE_MS}`,
    [approvalSeconds * 1_000],
  );
}

/**
 * Releases 1 and 2 dated a payment by a replica's clock. If that was slow, a window that begins between the stated time and
 * the true one misses the payment, and this sums what each misses. A fast clock needs nothing: its payments only count for longer.
 */
export async function sumMisdated(sql: Sql, spans: readonly Span[]): Promise<Sum[]> {
  if (spans.length === 0) return [];
  const rows = await sql.query<{ cents: string; count: number }>(
    `SELECT missed.* FROM unnest($1::text[], $2::bigint[], $3::text[], $4::text[], $5::text[])
       WITH ORDINALITY AS shift (budget_id, start_ms, to_payee, to_recipient, measure, nth),
     LATERAL (
       SELECT coalesce(sum(${AMOUNT}), 0)::text AS cents, count(*)::int
       FROM misdated_payments AS misdated, LATERAL (SELECT * FROM payments WHERE id = misdated.id OFFSET 0) AS payment
       WHERE span @> start_ms AND ${IS_COUNTED}
         AND (coalesce(to_payee, to_recipient) IS NULL OR payee = to_payee OR recipient = to_recipient)
     ) AS missed ORDER BY nth`,
    columnsOf(
      spans,
      ({ budgetId }) => budgetId,
      ({ startMs }) => startMs,
      ({ payee }) => payee,
      ({ recipient }) => recipient,
      ({ measure }) => measure,
    ),
  );
  return rows.map(({ cents, count }) => ({ cents: BigInt(cents), count }));
}
