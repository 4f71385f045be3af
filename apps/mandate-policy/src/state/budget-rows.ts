import { columnsOf, type Sql } from '#eventing';
import type { Budget, Totals } from '#spending';
import { METER_COLUMNS, type MeterRow } from './meters.js';

export interface StoredBudget {
  readonly budget: Budget;
  /** Those that count all its payments. */
  readonly meters: readonly MeterRow[];
  readonly hasOtherMeters: boolean;
}

type Row = Record<'id' | 'cap' | keyof Totals, string> & {
  last_ms: number | null;
  meters: MeterRow[] | null;
  has_other_meters: boolean;
};

/** For reading in one snapshot, so that a meter and the payments that move it agree. */
export const SNAPSHOT = { opening: 'SET TRANSACTION ISOLATION LEVEL REPEATABLE READ' };

export async function readBudgets(sql: Sql, ids: readonly string[]): Promise<StoredBudget[]> {
  if (ids.length === 0) return [];
  const rows = await sql.query<Row>(
    `SELECT id, cap, reserved, spent, fees, (SELECT max(at_ms)::float8 FROM dated_sums WHERE budget_id = id) AS last_ms,
       (SELECT json_agg(meter) FROM (
         SELECT ${METER_COLUMNS} FROM meters WHERE budget_id = id AND payee = '' AND recipient = ''
       ) AS meter) AS meters,
       (SELECT max(payee) > '' FROM meters WHERE budget_id = id) IS TRUE
         OR (SELECT max(recipient) > '' FROM meters WHERE budget_id = id) IS TRUE AS has_other_meters
     FROM budgets WHERE id = ANY($1)`,
    [ids],
  );
  return rows.map(
    ({ id, cap, reserved, spent, fees, last_ms: lastMs, meters, has_other_meters: hasOtherMeters }) => ({
      budget: {
        id,
        cap: BigInt(cap),
        reserved: BigInt(reserved),
        spent: BigInt(spent),
        fees: BigInt(fees),
        lastPayAtMs: lastMs ?? undefined,
      },
      meters: meters ?? [],
      hasOtherMeters,
    }),
  );
}

/** The database refuses a total above the allowance. Only what has happened already may raise that above the cap. */
export async function writeBudgets(
  sql: Sql,
  budgets: readonly Budget[],
  hasHappened: boolean,
): Promise<void> {
  if (budgets.length === 0) return;
  await sql.query(
    `UPDATE budgets SET reserved = new.reserved, spent = new.spent, fees = new.fees,
       allowance = CASE WHEN $5 THEN greatest(cap, new.reserved + new.spent + new.fees) ELSE allowance END
     FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[]) AS new (id, reserved, spent, fees)
     WHERE budgets.id = new.id AND budgets.id = ANY($1)`,
    [
      ...columnsOf(
        budgets,
        ({ id }) => id,
        ({ reserved }) => reserved,
        ({ spent }) => spent,
        ({ fees }) => fees,
      ),
      hasHappened,
    ],
  );
}
