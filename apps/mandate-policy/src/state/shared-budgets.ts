import { sharedBudgetId, type BudgetDefinition } from '#spending';
import type { Sql } from '#eventing';
import { lockNames } from '../locks.js';
import { dropMeters } from './meters.js';

/** It has only limits over time, so its row's total is one that is never reached. */
const NO_CAP = '9000000000000000000';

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
  const id = sharedBudgetId(definition.name);
  await lockNames(sql, [id]);
  await dropMeters(sql, id);
  await sql.query(
    'INSERT INTO shared_budgets (name, definition) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET definition = $2',
    [definition.name, definition],
  );
}
