import { BUDGET_USE } from '#contracts';
import { columnsOf, type Sql } from '#eventing';
import type { Cents } from '#money';
import type { RowChange } from '../bills/bill-rows.js';
import { idFloor } from '../ids.js';
import { COUNTED_STATUSES, underRoot, type PaymentRow } from './payment-row.js';

/** Most recipients get a few payments a day, and are summed afresh. Past this many rows the sum is stored, and moved on from there. */
export const ROWS_WORTH_STORING = 32;

/**
 * What each recipient was allowed without a person under a root mandate, since `startMs`. A row of `unattended_totals` is that
 * sum from its `start_id` on. Hold the roots' locks.
 */
export async function sumUnattended(
  sql: Sql,
  wanted: readonly { budgetId: string; recipient: string | undefined; startMs: number }[],
): Promise<Cents[]> {
  if (wanted.length === 0) return [];
  const rows = await sql.query<{ cents: string }>(
    `WITH summed AS (
       SELECT wanted.*, moved.rows,
         coalesce(stored.cents, 0) + CASE WHEN bound.id > wanted.low THEN moved.cents ELSE -moved.cents END AS cents
       FROM unnest($1::text[], $2::text[], $3::text[]) WITH ORDINALITY AS wanted (root_id, recipient, low, nth)
       LEFT JOIN LATERAL (
         SELECT start_id, cents FROM unattended_totals WHERE root_id = wanted.root_id AND recipient = wanted.recipient OFFSET 0
       ) AS stored ON true,
       LATERAL (SELECT coalesce(stored.start_id, '~') AS id) AS bound,
       LATERAL (
         SELECT count(*) AS rows, coalesce(sum(cents) FILTER (
           WHERE stream = wanted.root_id AND recipient = wanted.recipient AND verdict = 'ALLOW' AND status IN ${COUNTED_STATUSES}), 0) AS cents
         FROM payments WHERE ${underRoot('recipient')}
           AND id || '' >= least(bound.id, wanted.low) AND id || '' < greatest(bound.id, wanted.low)
       ) AS moved
     ), kept AS (
       INSERT INTO unattended_totals (root_id, recipient, start_id, cents)
       SELECT root_id, recipient, low, cents FROM summed WHERE rows > ${ROWS_WORTH_STORING}
       ON CONFLICT (root_id, recipient) DO UPDATE SET start_id = excluded.start_id, cents = excluded.cents
     )
     SELECT cents::text FROM summed ORDER BY nth`,
    columnsOf(
      wanted,
      ({ budgetId }) => budgetId,
      ({ recipient }) => recipient,
      ({ startMs }) => idFloor('pay', startMs),
    ),
  );
  return rows.map(({ cents }) => BigInt(cents));
}

const unattendedIn = (row: PaymentRow | undefined): Cents =>
  row?.verdict === 'ALLOW' && BUDGET_USE[row.status] !== 'none' ? BigInt(row.cents) : 0n;

/** Keeps the stored sums true as payments are allowed, freed, and prove paid after all. */
export async function adjustUnattended(sql: Sql, changes: readonly RowChange<PaymentRow>[]): Promise<void> {
  const moves = changes
    .map(({ before, after }) => ({ row: after, cents: unattendedIn(after) - unattendedIn(before) }))
    .filter(({ cents }) => cents !== 0n);
  if (moves.length === 0) return;
  await sql.query(
    `INSERT INTO unattended_totals (root_id, recipient, start_id, cents)
     SELECT move.root_id, move.recipient, stored.start_id, sum(move.cents)
     FROM unnest($1::text[], $2::text[], $3::text[], $4::bigint[]) AS move (root_id, recipient, id, cents), LATERAL (
       SELECT start_id FROM unattended_totals WHERE root_id = move.root_id AND recipient = move.recipient OFFSET 0
     ) AS stored WHERE move.id >= stored.start_id GROUP BY 1, 2, 3
     ON CONFLICT (root_id, recipient) DO UPDATE SET cents = unattended_totals.cents + excluded.cents`,
    columnsOf(
      moves,
      ({ row }) => row.stream,
      ({ row }) => row.recipient,
      ({ row }) => row.id,
      ({ cents }) => cents,
    ),
  );
}
