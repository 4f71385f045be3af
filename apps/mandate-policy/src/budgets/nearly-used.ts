import type { DomainEvent } from '#contracts';
import { budgetOf, type Link } from '#spending';
import { usedBy, type Budget } from './budget.js';

const NEARLY_USED_PERCENT = 80n;
const isNearlyUsed = (budget: Budget): boolean => 100n * usedBy(budget) >= NEARLY_USED_PERCENT * budget.cap;

/** When a reservation, or a lower cap, takes a root mandate's budget across the line. */
export function nearlyUsedEvent(
  { mandateId, terms }: Pick<Link, 'mandateId' | 'terms'>,
  before: Budget,
  after: Budget,
): DomainEvent<'budget.nearly-used'> | undefined {
  if (isNearlyUsed(before) || !isNearlyUsed(after)) return undefined;
  const { agent, currency } = terms;
  const data = { mandateId, rootId: after.id, agent, currency, budget: budgetOf(terms, after.usage) };
  return { type: 'budget.nearly-used', data };
}
