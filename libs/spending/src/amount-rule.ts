import type { LimitUsage } from '#contracts';
import {
  centsRoundedUp,
  decimalsOf,
  formatAmount,
  hasValidPrecision,
  isPayPalCurrency,
  toCents,
  type Cents,
} from '#money';
import { duplicateBreaches } from './bills/duplicates.js';
import { quoted, when, type RuleBreach, type RuleCheck } from './context.js';
import { describePeriod } from './periods.js';
import { atLeastZero, limitUsageOf, usedIn } from './usage.js';

/** What a proposal would take from the account. */
interface Cost {
  readonly amount: string;
  readonly cents: Cents;
  readonly feeAllowance: Cents;
  readonly currency: string;
}

/** Compares face values, whatever the proposal's currency: that is a later rule's business. */
export const amount: RuleCheck = ({ terms, usage }, proposal, context) => {
  const { nowMs, feeAllowance = 0n, budgets = [] } = context;
  const cents = centsRoundedUp(proposal.amount);
  const cost = { amount: proposal.amount, cents, feeAllowance, currency: terms.currency };
  const currency = isPayPalCurrency(proposal.currency) ? proposal.currency : terms.currency;
  const perPayment = toCents(terms.maxPerPayment);
  return [
    ...when(cents <= 0n, 'not_positive', () => 'The amount must be more than zero.'),
    ...when(
      !hasValidPrecision(proposal.amount, currency),
      'precision',
      () =>
        `${currency} takes ${decimalsOf(currency) === 0 ? 'no' : 'at most two'} decimals, and amounts are never rounded.`,
    ),
    ...when(
      cents > perPayment,
      'per_payment',
      () =>
        `${proposal.amount} is more than the cap of ${formatAmount(perPayment, terms.currency)} ${terms.currency} for one payment. Do not split it; ask the mandate's owner.`,
    ),
    ...overTotal(cost, atLeastZero(toCents(terms.maxTotal) - usedIn(usage))),
    ...limitUsageOf(terms, usage, nowMs, proposal).flatMap((limit) => overLimit(cost, limit)),
    ...budgets.flatMap((budget) =>
      limitUsageOf(budget, budget.usage, nowMs, proposal)
        .flatMap((limit) => overLimit(cost, limit))
        .map((breach) => ({
          ...breach,
          reason: 'budget',
          message: `The shared budget ${quoted(budget.name)} has no room. ${breach.message}`,
        })),
    ),
    ...duplicateBreaches(proposal, context),
  ];
};

/** Undefined if the cost fits in what is left. `feeAllowance` is set where the amount alone would. */
function shortfallOf(
  { cents, feeAllowance, currency }: Cost,
  left: Cents,
): { remaining: string; feeAllowance: string | undefined } | undefined {
  if (cents <= 0n || cents + feeAllowance <= left) return undefined;
  return {
    remaining: formatAmount(left, currency),
    feeAllowance: cents > left ? undefined : formatAmount(feeAllowance, currency),
  };
}

function overTotal(cost: Cost, left: Cents): RuleBreach[] {
  const shortfall = shortfallOf(cost, left);
  if (!shortfall) return [];
  const { remaining, feeAllowance } = shortfall;
  const asked = feeAllowance
    ? `${cost.amount} with an allowance of ${feeAllowance} for PayPal's fee`
    : cost.amount;
  const message = `${asked} is more than the ${remaining} ${cost.currency} that remains of the total. Ask the mandate's owner for more.`;
  return [{ reason: 'total', message, ...shortfall }];
}

function overLimit(cost: Cost, limit: LimitUsage): RuleBreach[] {
  const { maxAmount, maxCount = Infinity } = limit;
  const resetsAt = limit.resetsAt ?? undefined;
  const resets =
    resetsAt === undefined ? '' : ` It ${limit.period ? 'resets' : 'begins to free up'} at ${resetsAt}.`;
  const breaches: RuleBreach[] = [];
  const shortfall =
    maxAmount && shortfallOf(cost, atLeastZero(toCents(maxAmount) - toCents(limit.usedAmount)));
  if (shortfall) {
    const { remaining, feeAllowance } = shortfall;
    const fee = feeAllowance
      ? `, and this payment also needs an allowance of ${feeAllowance} for PayPal's fee`
      : '';
    const message = `Only ${remaining} ${cost.currency} remains of the limit of ${maxAmount} ${describePeriod(limit)}${fee}.${resets}`;
    breaches.push({ reason: 'period', message, ...shortfall, resetsAt });
  }
  if (limit.usedCount >= maxCount) {
    const message = `No payment remains of the limit of ${maxCount} ${describePeriod(limit)}.${resets}`;
    breaches.push({ reason: 'count', message, resetsAt });
  }
  return breaches;
}
