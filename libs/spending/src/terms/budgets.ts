import { quoted } from '../context.js';
import { limitUsageOf } from '../usage.js';
import { overLimit } from './limits.js';
import type { Term } from './term.js';
import { errorIf, listOf } from './values.js';

export const budgets = {
  check: ({ budgets = [] }) =>
    errorIf(new Set(budgets).size < budgets.length, 'budgets', 'must name each budget once'),
  judge: {
    amount: ({ terms }, proposal, { nowMs, payAtMs, run, budgets = [] }, cost) =>
      budgets.flatMap((budget) =>
        limitUsageOf(budget, budget.usage, payAtMs ?? nowMs, proposal)
          .filter(({ per }) => per || !run)
          .flatMap((limit) => overLimit(cost, limit, terms.currency))
          .map((breach) => ({
            ...breach,
            reason: 'budget',
            message: `The shared budget ${quoted(budget.name)} has no room. ${breach.message}`,
          })),
      ),
  },
  words: ['Shared budgets', (terms) => listOf(terms.budgets)],
} satisfies Term;
