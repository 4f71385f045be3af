import type { EventData, SharedBudgetSnapshot } from '#contracts';
import type { Sql } from '#eventing';
import { limitUsageOf, type Scopes, type SharedBudgetState } from '#spending';

export type BudgetDefinition = EventData<'budget.set'> & { readonly at: string };

const PREFIX = 'budget/';
/** It has only limits over time, so its row's total is one that is never reached. */
const NO_CAP = '9000000000000000000';

/** Its stream, and its row in `budgets`. That row's lock orders all who count against it. */
export const sharedBudgetId = (name: string): string => PREFIX + name;
export const isSharedBudgetId = (id: string): boolean => id.startsWith(PREFIX);

export async function readDefinitions(sql: Sql, names: readonly string[]): Promise<BudgetDefinition[]> {
  if (names.length === 0) return [];
  const rows = await sql.query<{ definition: BudgetDefinition }>(
    'SELECT definition FROM shared_budgets WHERE name = ANY($1)',
    [names],
  );
  return rows.map(({ definition }) => definition);
}

/** A recovery may replay a payment before the budget that it counts against. */
export async function ensureSharedAccounts(sql: Sql, names: readonly string[]): Promise<void> {
  if (names.length === 0) return;
  await sql.query(
    `INSERT INTO budgets (id, cap, allowance) SELECT id, ${NO_CAP}, ${NO_CAP} FROM unnest($1::text[]) AS wanted (id)
     WHERE NOT EXISTS (SELECT FROM budgets WHERE budgets.id = wanted.id) ON CONFLICT DO NOTHING`,
    [[...new Set(names)].map(sharedBudgetId)],
  );
}

export async function storeDefinition(sql: Sql, definition: BudgetDefinition): Promise<void> {
  await ensureSharedAccounts(sql, [definition.name]);
  await sql.query(
    `WITH reset AS (UPDATE budgets SET meters = '{}' WHERE id = $3)
     INSERT INTO shared_budgets (name, definition) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET definition = $2`,
    [definition.name, definition, sharedBudgetId(definition.name)],
  );
}

export function snapshotOf(budget: SharedBudgetState, nowMs: number, scopes: Scopes): SharedBudgetSnapshot {
  const { name, version, timeZone, usage } = budget;
  return { name, version, timeZone, limitUsage: limitUsageOf(budget, usage, nowMs, scopes) };
}
