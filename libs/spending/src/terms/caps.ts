import type { Breach } from '#contracts';
import { formatAmount, toCents, type Cents } from '#money';
import { money } from '#words';
import { when, type Cost } from '../context.js';
import { atLeastZero, usedIn } from '../usage.js';
import type { Term } from './term.js';
import { amountErrors, errorIf, exceeds, raisedErrors } from './values.js';

/** Undefined if the cost fits in what is left of a cap. `feeAllowance` is set where the amount alone would. */
export function shortfallOf(
  { cents, feeAllowance }: Cost,
  room: Cents,
  currency: string,
): Pick<Breach, 'remaining' | 'feeAllowance'> | undefined {
  const left = atLeastZero(room);
  if (cents <= 0n || cents + feeAllowance <= left) return undefined;
  return {
    remaining: formatAmount(left, currency),
    feeAllowance: cents > left ? undefined : formatAmount(feeAllowance, currency),
  };
}

export const maxPerPayment = {
  check: ({ maxPerPayment, maxTotal, currency }) => [
    ...amountErrors(maxPerPayment, 'maxPerPayment', currency),
    ...errorIf(exceeds(maxPerPayment, maxTotal), 'maxPerPayment', 'must not be more than maxTotal'),
  ],
  judge: {
    amount({ terms }, { amount }, _context, { cents }) {
      const cap = toCents(terms.maxPerPayment);
      return when(
        cents > cap,
        'per_payment',
        () =>
          `${amount} is more than the cap of ${formatAmount(cap, terms.currency)} ${terms.currency} for one payment. Do not split it; ask the mandate's owner.`,
      );
    },
  },
  narrow: (parent, task) => raisedErrors('maxPerPayment', task.maxPerPayment, parent.maxPerPayment),
  inherit: (parent, { maxPerPayment, maxTotal = parent.maxTotal }) =>
    maxPerPayment ?? (exceeds(parent.maxPerPayment, maxTotal) ? maxTotal : parent.maxPerPayment),
  words: ['Per payment', (terms) => money(terms.maxPerPayment, terms.currency)],
} satisfies Term;

export const maxTotal = {
  check: (terms) => amountErrors(terms.maxTotal, 'maxTotal', terms.currency),
  judge: {
    amount({ terms, usage }, { amount }, { run }, cost) {
      const shortfall = shortfallOf(cost, toCents(terms.maxTotal) - usedIn(usage), terms.currency);
      if (!shortfall || run) return [];
      const { remaining, feeAllowance } = shortfall;
      const asked = feeAllowance ? `${amount} with an allowance of ${feeAllowance} for PayPal's fee` : amount;
      const message = `${asked} is more than the ${remaining} ${terms.currency} that remains of the total. Ask the mandate's owner for more.`;
      return [{ reason: 'total', message, ...shortfall }];
    },
  },
  narrow: (parent, task) => raisedErrors('maxTotal', task.maxTotal, parent.maxTotal),
  words: ['In all', (terms) => money(terms.maxTotal, terms.currency)],
} satisfies Term;
