import { columnsOf, type Sql } from '#eventing';
import { usedIn, type Meter, type Usage } from '#spending';
import type { Cents } from '#money';

/** The running totals of one budget: a task's, a shared one, or that of a root mandate and its amendments. */
export interface Budget {
  readonly id: string;
  readonly cap: Cents;
  readonly allowance: Cents;
  readonly usage: Usage;
}

export interface BudgetRow {
  readonly id: string;
  readonly cap: string;
  readonly allowance: string;
  readonly reserved: string;
  readonly spent: string;
  readonly fees: string;
  readonly meters: string;
}

export const BUDGET_COLUMNS =
  'id, cap::text, allowance::text, reserved::text, spent::text, fees::text, meters';

export function budgetFrom(row: BudgetRow): Budget {
  const meters = JSON.parse(row.meters, (key, value: unknown) =>
    key === 'cents' ? BigInt(value as string) : value,
  ) as Record<string, Meter>;
  return {
    id: row.id,
    cap: BigInt(row.cap),
    allowance: BigInt(row.allowance),
    usage: { reserved: BigInt(row.reserved), spent: BigInt(row.spent), fees: BigInt(row.fees), meters },
  };
}

export const usedBy = ({ usage }: Budget): Cents => usedIn(usage);

/** For reading in one snapshot, so that a meter and the payments that move it agree. */
export const SNAPSHOT = { opening: 'SET TRANSACTION ISOLATION LEVEL REPEATABLE READ' };

async function select(sql: Sql, ids: readonly string[], locking: string): Promise<Budget[]> {
  if (ids.length === 0) return [];
  const rows = await sql.query<BudgetRow>(
    `SELECT ${BUDGET_COLUMNS} FROM budgets WHERE id = ANY($1) ${locking}`,
    [[...new Set(ids)]],
  );
  return rows.map(budgetFrom);
}

export const readBudgets = (sql: Sql, ids: readonly string[]): Promise<Budget[]> => select(sql, ids, '');

/** A shared budget is under no one root's lock. Take all that a transaction needs at once, after the roots. */
export const lockBudgets = (sql: Sql, ids: readonly string[]): Promise<Budget[]> =>
  select(sql, ids, 'ORDER BY id FOR UPDATE');

export async function writeBudgets(sql: Sql, budgets: readonly Budget[]): Promise<void> {
  if (budgets.length === 0) return;
  await sql.query(
    `UPDATE budgets SET allowance = new.allowance, reserved = new.reserved, spent = new.spent, fees = new.fees, meters = new.meters
     FROM unnest($1::text[], $2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::text[])
       AS new (id, allowance, reserved, spent, fees, meters)
     WHERE budgets.id = new.id AND budgets.id = ANY($1)`,
    columnsOf(
      budgets,
      ({ id }) => id,
      ({ allowance }) => allowance,
      ({ usage }) => usage.reserved,
      ({ usage }) => usage.spent,
      ({ usage }) => usage.fees,
      ({ usage }) =>
        JSON.stringify(usage.meters, (_key, value: unknown) =>
          typeof value === 'bigint' ? String(value) : value,
        ),
    ),
  );
}
