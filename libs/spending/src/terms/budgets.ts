import { formatAmount, toCents } from '#money';
import { quoted, type Cost, type RuleBreach, type RuleCheck, type SharedBudgetState } from '../context.js';
import { converted, convertedBack, MAX_RATE_DAYS } from '../rates.js';
import { limitUsageOf } from '../usage.js';
import { overLimit } from './limits.js';
import type { Term } from './term.js';
import { errorIf, listOf } from './values.js';

function noRate({ name, currency, rates }: SharedBudgetState, from: string): RuleBreach {
  const cause = rates
    ? `its rate from ${from} is more than ${MAX_RATE_DAYS} days old`
    : `has no rate from ${from}`;
  const message = `The shared budget ${quoted(name)} is in ${currency}, and ${cause}. Ask finance to set the rate.`;
  return { reason: 'no_rate', message };
}

/** The amount and the fee are rounded once, together. */
function costIn({ factor }: SharedBudgetState, { cents, feeAllowance }: Cost): Cost {
  const amount = converted(cents, factor);
  return { cents: amount, feeAllowance: converted(cents + feeAllowance, factor) - amount };
}

/** The message is in the budget's currency. The figures beside it stay in the payment's, since programs pay by them. */
function explained(breach: RuleBreach, budget: SharedBudgetState, cost: Cost, currency: string): RuleBreach {
  const { name, factor } = budget;
  const message = `The shared budget ${quoted(name)} has no room. ${breach.message}`;
  if (!factor || breach.remaining === undefined) return { ...breach, reason: 'budget', message };
  const remaining = formatAmount(convertedBack(toCents(breach.remaining), factor, currency), currency);
  return {
    ...breach,
    reason: 'budget',
    message: `${message} What remains is worth ${remaining} ${currency}.`,
    remaining,
    feeAllowance: breach.feeAllowance && formatAmount(cost.feeAllowance, currency),
  };
}

const judgeBudgets: RuleCheck = ({ terms }, proposal, { nowMs, payAtMs, run, budgets = [] }, cost) =>
  budgets.flatMap((budget) => {
    if (budget.currency !== terms.currency && !budget.factor) return noRate(budget, terms.currency);
    return limitUsageOf(budget, budget.usage, payAtMs ?? nowMs, proposal)
      .filter(({ per }) => per || !run)
      .flatMap((limit) => overLimit(costIn(budget, cost), limit, budget.currency))
      .map((breach) => explained(breach, budget, cost, terms.currency));
  });

export const budgets = {
  check: ({ budgets = [] }) =>
    errorIf(new Set(budgets).size < budgets.length, 'budgets', 'must name each budget once'),
  judge: { amount: judgeBudgets },
  words: ['Shared budgets', (terms) => listOf(terms.budgets)],
} satisfies Term;
