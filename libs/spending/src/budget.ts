import type { DomainEvent, EventData, LimitUsage, OutlayEvent, SharedBudgetSnapshot } from '#contracts';
import { formatAmount, toCents, type Cents } from '#money';
import type { Link, SharedBudgetState } from './context.js';
import { converted, factorOf, type Factors } from './rates.js';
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

export const rateKey = (budgetName: string, currency: string): string => `${currency} ${budgetName}`;

export function factorsOf(budgets: readonly SharedBudgetSnapshot[] = []): Factors | undefined {
  const factors = budgets.flatMap(({ name, currency, rates }) =>
    currency && rates ? [[sharedBudgetId(name), factorOf(rates, currency)] as const] : [],
  );
  return factors.length > 0 ? Object.fromEntries(factors) : undefined;
}

/** `currency` is the mandate's. */
export function snapshotOf(
  budget: SharedBudgetState,
  nowMs: number,
  scopes: Scopes,
  currency: string,
): SharedBudgetSnapshot {
  const { name, version, timeZone, usage, rates, factor } = budget;
  const snapshot = { name, version, timeZone, limitUsage: limitUsageOf(budget, usage, nowMs, scopes) };
  if (budget.currency === currency) return snapshot;
  return { ...snapshot, currency: budget.currency, rates: factor && rates?.slice() };
}

const NEARLY_USED_PERCENT = 80n;
const isNear = (used: bigint, cap: bigint): boolean => 100n * used >= NEARLY_USED_PERCENT * cap;
const isNearlyUsed = (budget: Budget): boolean => isNear(usedIn(budget), budget.cap);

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

const isNearLimit = ({ maxAmount, maxCount, usedAmount, usedCount }: LimitUsage): boolean =>
  (maxAmount !== undefined && isNear(toCents(usedAmount), toCents(maxAmount))) ||
  (maxCount !== undefined && isNear(BigInt(usedCount), BigInt(maxCount)));

/** The same for its limits over time, and for its shared budgets'. A limit for each payee says nothing of the whole. */
export function nearlyUsedLimits(
  { data, time }: OutlayEvent<'payment.approved' | 'payment.scheduled' | 'payment.held'>,
  /** Those that an amendment adds to this payment. Only they are looked at then. */
  added?: readonly SharedBudgetSnapshot[],
): DomainEvent<'limit.nearly-used'>[] {
  const {
    standings: [root],
    budgets = [],
    instruction,
    feeAllowance = '0',
    rootId,
    agent,
    payAt: at = time,
  } = data;
  if (!root || (!root.limitUsage && (added ?? budgets).length === 0)) return [];
  const cost = toCents(instruction.amount) + toCents(feeAllowance);
  const owners: readonly Partial<SharedBudgetSnapshot>[] = added ?? [
    { limitUsage: root.limitUsage },
    ...budgets,
  ];
  return owners.flatMap(({ name: budget, currency = instruction.currency, rates, limitUsage = [] }) =>
    limitUsage.flatMap((before) => {
      if (before.per) return [];
      const used = toCents(before.usedAmount) + converted(cost, rates && factorOf(rates, currency));
      const limit = { ...before, usedAmount: formatAmount(used, currency), usedCount: before.usedCount + 1 };
      if (!isNearLimit(limit) || isNearLimit(before)) return [];
      const data = { rootId, mandateId: root.mandateId, agent, budget, currency, limit, at };
      return { type: 'limit.nearly-used' as const, data };
    }),
  );
}
