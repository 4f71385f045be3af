import type { DomainEvent, EventData, SharedBudgetSnapshot } from '#contracts';
import type { Cents } from '#money';
import type { Link, SharedBudgetState } from './context.js';
import { budgetOf, limitUsageOf, usedIn, type Scopes, type Totals } from './usage.js';

/** The running totals of a task, of a shared budget, or of a root mandate and its amendments. */
export interface Budget extends Totals {
  readonly id: string;
  readonly cap: Cents;
  /** The latest date of any of its payments. Most budgets have none, and their decisions look for none. */
  readonly lastPayAtMs?: number | undefined;
}

export type BudgetDefinition = EventData<'budget.set'> & { readonly at: string };

const PREFIX = 'budget/';

/** It names the budget's totals, its stream and its lock. */
export const sharedBudgetId = (name: string): string => PREFIX + name;
export const isSharedBudgetId = (id: string): boolean => id.startsWith(PREFIX);

export function snapshotOf(budget: SharedBudgetState, nowMs: number, scopes: Scopes): SharedBudgetSnapshot {
  const { name, version, timeZone, usage } = budget;
  return { name, version, timeZone, limitUsage: limitUsageOf(budget, usage, nowMs, scopes) };
}

const NEARLY_USED_PERCENT = 80n;
const isNearlyUsed = (budget: Budget): boolean => 100n * usedIn(budget) >= NEARLY_USED_PERCENT * budget.cap;

/** When a reservation, or a lower cap, takes a root mandate's budget across the line. */
export function nearlyUsedEvent(
  { mandateId, terms }: Pick<Link, 'mandateId' | 'terms'>,
  before: Budget,
  after: Budget,
): DomainEvent<'budget.nearly-used'> | undefined {
  if (isNearlyUsed(before) || !isNearlyUsed(after)) return undefined;
  const { agent, currency } = terms;
  const data = { mandateId, rootId: after.id, agent, currency, budget: budgetOf(terms, after) };
  return { type: 'budget.nearly-used', data };
}
