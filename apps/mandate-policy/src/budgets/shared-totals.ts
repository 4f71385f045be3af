import { BUDGET_USE, timeOfId } from '#contracts';
import { columnsOf, type Sql } from '#eventing';
import type { Meter, ScopedWindow } from '#spending';
import type { RowChange } from '../bills/bill-rows.js';
import { idFloor } from '../ids.js';
import { COUNTED_STATUSES, type PaymentRow } from './payment-row.js';
import { isSharedBudgetId } from './shared-budget.js';
import { ROWS_WORTH_STORING } from './unattended.js';

const IS_COUNTED = `status || '' IN ${COUNTED_STATUSES} AND wanted.budget_id = ANY(budget_ids)`;
const BY_PAYEE = `payments WHERE payee = wanted.payee AND verdict <> 'DENY'`;
const BY_RECIPIENT = `payments WHERE recipient = wanted.recipient`;
const IN_SHIFT = 'id >= least(bound.id, wanted.low) AND id < greatest(bound.id, wanted.low)';
const oldestOf = (payments: string): string =>
  `(SELECT id FROM ${payments} AND id >= wanted.search_from AND ${IS_COUNTED} ORDER BY id LIMIT 1)`;

const SUM = `
  WITH summed AS (
    SELECT wanted.*, moved.rows, stored.oldest_id AS stored_oldest,
      coalesce(stored.cents, 0) + bound.sign * moved.cents AS cents, coalesce(stored.count, 0) + bound.sign * moved.count AS count,
      CASE WHEN bound.sign > 0 THEN wanted.low ELSE greatest(wanted.low, stored.oldest_id) END AS search_from
    FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[]) WITH ORDINALITY AS wanted (budget_id, payee, recipient, key, low, nth)
    LEFT JOIN LATERAL (
      SELECT start_id, oldest_id, cents, count FROM shared_totals
      WHERE budget_id = wanted.budget_id AND payee = wanted.payee AND recipient = wanted.recipient AND key = wanted.key OFFSET 0
    ) AS stored ON true,
    LATERAL (
      SELECT coalesce(stored.start_id, '~') AS id, CASE WHEN coalesce(stored.start_id, '~') > wanted.low THEN 1 ELSE -1 END AS sign
    ) AS bound,
    LATERAL (
      SELECT count(*) AS rows, coalesce(sum(cost) FILTER (WHERE is_counted), 0) AS cents, count(*) FILTER (WHERE is_counted) AS count
      FROM (
        SELECT cents + fee_cents AS cost, ${IS_COUNTED} AS is_counted FROM ${BY_PAYEE} AND ${IN_SHIFT}
        UNION ALL
        SELECT cents + fee_cents, ${IS_COUNTED} FROM ${BY_RECIPIENT} AND ${IN_SHIFT} AND payee IS DISTINCT FROM wanted.payee
      ) AS shifted
    ) AS moved
  ), dated AS (
    SELECT *, coalesce(CASE WHEN count > 0 THEN least(${oldestOf(BY_PAYEE)}, ${oldestOf(BY_RECIPIENT)}) END, '~') AS oldest
    FROM summed AS wanted
  ), kept AS (
    INSERT INTO shared_totals (budget_id, payee, recipient, key, start_id, oldest_id, cents, count)
    SELECT budget_id, payee, recipient, key, low, oldest, cents, count FROM dated
    WHERE rows > ${ROWS_WORTH_STORING} OR oldest <> stored_oldest
    ON CONFLICT (budget_id, payee, recipient, key) DO UPDATE
    SET start_id = excluded.start_id, oldest_id = excluded.oldest_id, cents = excluded.cents, count = excluded.count
  )
  SELECT cents::text, count::int, nullif(oldest, '~') AS oldest FROM dated ORDER BY nth`;

/**
 * For a shared budget's limits with `per`. Other mandates wait meanwhile, so a large sum is stored, and only the payments that
 * have left its window since are read. A row of `shared_totals` is the sum from its `start_id` on. Hold the budgets' locks.
 */
export async function sumShared(
  sql: Sql,
  wanted: readonly (ScopedWindow & { budgetId: string })[],
): Promise<Meter[]> {
  if (wanted.length === 0) return [];
  const rows = await sql.query<{ cents: string; count: number; oldest: string | null }>(
    SUM,
    columnsOf(
      wanted,
      ({ budgetId }) => budgetId,
      ({ payee }) => payee ?? '',
      ({ recipient }) => recipient ?? '',
      ({ key }) => key,
      ({ startMs }) => idFloor('pay', startMs),
    ),
  );
  return rows.map(({ cents, count, oldest }, at) => ({
    startMs: (wanted[at] as ScopedWindow).startMs,
    cents: BigInt(cents),
    count,
    oldestMs: oldest === null ? undefined : timeOfId(oldest),
  }));
}

const costIn = (budgetId: string, row: PaymentRow | undefined): bigint =>
  row?.budget_ids.includes(budgetId) && BUDGET_USE[row.status] !== 'none'
    ? BigInt(row.cents) + BigInt(row.fee_cents)
    : 0n;

/** Keeps the stored sums true as payments are reserved, freed and charged their fees. Hold the budgets' locks. */
export async function adjustSharedTotals(sql: Sql, changes: readonly RowChange<PaymentRow>[]): Promise<void> {
  const moves = changes.flatMap(({ before, after }) =>
    after.budget_ids.filter(isSharedBudgetId).flatMap((budgetId) => {
      const [was, is] = [costIn(budgetId, before), costIn(budgetId, after)];
      return was === is
        ? []
        : [{ budgetId, row: after, cents: is - was, count: Number(is > 0n) - Number(was > 0n) }];
    }),
  );
  if (moves.length === 0) return;
  const stored =
    'SELECT budget_id, payee, recipient, key, start_id FROM shared_totals WHERE budget_id = move.budget_id';
  await sql.query(
    `INSERT INTO shared_totals (budget_id, payee, recipient, key, start_id, oldest_id, cents, count)
     SELECT stored.*, coalesce(min(move.id COLLATE "C") FILTER (WHERE move.count > 0), '~'), sum(move.cents), sum(move.count)
     FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::bigint[], $6::int[])
       AS move (budget_id, payee, recipient, id, cents, count), LATERAL (
       ${stored} AND payee = move.payee UNION ${stored} AND recipient = move.recipient
     ) AS stored WHERE move.id >= stored.start_id GROUP BY 1, 2, 3, 4, 5
     ON CONFLICT (budget_id, payee, recipient, key) DO UPDATE SET oldest_id = least(shared_totals.oldest_id, excluded.oldest_id),
       cents = shared_totals.cents + excluded.cents, count = shared_totals.count + excluded.count`,
    columnsOf(
      moves,
      ({ budgetId }) => budgetId,
      ({ row }) => row.payee,
      ({ row }) => row.recipient,
      ({ row }) => row.id,
      ({ cents }) => cents,
      ({ count }) => count,
    ),
  );
}
