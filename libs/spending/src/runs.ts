import type { Breach, LimitUsage, Rule, RunShortfall, Tier } from '#contracts';
import { formatAmount, toCents, type Cents } from '#money';
import { quoted, type Link, type SharedBudgetState } from './context.js';
import type { RuleInput } from './decide.js';
import { describePeriod } from './periods.js';
import { converted } from './rates.js';
import { distinctTiers, tiersOf } from './tiers.js';
import { atLeastZero, limitUsageOf, usedIn } from './usage.js';
import type { Sum } from './windows.js';

/** These judge what all items of a run have in common, so one that fails denies the run and not its items. */
export const RULES_OF_RUNS: readonly Rule[] = ['mandate', 'audience', 'currency', 'window', 'intent'];
export const isOfWholeRun = ({ rule }: Breach): boolean => RULES_OF_RUNS.includes(rule);

/**
 * The caps that payments of this cost do not fit together, the furthest passed first. Limits for each payee judge the items.
 * Each payment is converted by itself, so without the `parts` of the sum, what it needs in another currency is a lower bound.
 */
export function shortfallsOf(
  { links, context }: RuleInput,
  { cents, count }: Sum,
  parts: readonly Cents[] = [cents],
): RunShortfall[] {
  const own = links[0]?.terms.currency ?? '';
  const atMs = context.payAtMs ?? context.nowMs;
  const overAmount = (
    reason: string,
    cap: string,
    room: Cents,
    budget?: SharedBudgetState,
  ): RunShortfall[] => {
    const { currency = own, factor } = budget ?? {};
    const cost = factor ? parts.reduce((sum, part) => sum + converted(part, factor), 0n) : cents;
    if (cost <= room) return [];
    const [needed, remaining, missing] = [cost, atLeastZero(room), cost - room].map((each) =>
      formatAmount(each, currency),
    ) as [string, string, string];
    const message = `With fees the run needs ${needed} ${currency}, which is ${missing} more than ${cap} has left.`;
    return [{ reason, message, remaining, missing }];
  };
  const overLimit = (limit: LimitUsage, budget?: SharedBudgetState): RunShortfall[] => {
    const { maxAmount, maxCount = Infinity, usedAmount, usedCount, per } = limit;
    if (per) return [];
    const cap = (most: string | number): string =>
      `the limit of ${most} ${describePeriod(limit)}${budget ? ` of the shared budget ${quoted(budget.name)}` : ''}`;
    const missing = usedCount + count - maxCount;
    const byCount = {
      reason: budget ? 'budget' : 'count',
      message: `The run has ${count} payments, which is ${missing} more than ${cap(maxCount)} has left.`,
      remaining: String(Math.max(0, maxCount - usedCount)),
      missing: String(missing),
    };
    return [
      ...(maxAmount
        ? overAmount(
            budget ? 'budget' : 'period',
            cap(maxAmount),
            toCents(maxAmount) - toCents(usedAmount),
            budget,
          )
        : []),
      ...(missing > 0 ? [byCount] : []),
    ];
  };
  const found = [
    ...links.flatMap(({ terms, usage }) => [
      ...overAmount('total', `the total of ${terms.maxTotal}`, toCents(terms.maxTotal) - usedIn(usage)),
      ...limitUsageOf(terms, usage, atMs).flatMap((limit) => overLimit(limit)),
    ]),
    ...(context.budgets ?? []).flatMap((budget) =>
      limitUsageOf(budget, budget.usage, atMs).flatMap((limit) => overLimit(limit, budget)),
    ),
  ];
  return found
    .filter(({ message }, at) => found.findIndex((each) => each.message === message) === at)
    .sort((a, b) => Number(toCents(b.missing) - toCents(a.missing)));
}

/** The tiers that a sum passes by itself, with any others. Lowest first. */
export function tiersAbove(
  links: readonly Pick<Link, 'terms'>[],
  cents: Cents,
  others: readonly Tier[] = [],
): Tier[] {
  const passed = links.flatMap(({ terms }) => tiersOf(terms)).filter(({ above }) => cents > toCents(above));
  return distinctTiers([...others, ...passed]).sort((a, b) => Number(toCents(a.above) - toCents(b.above)));
}
