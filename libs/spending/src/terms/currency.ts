import type { Terms } from '#contracts';
import { isPayPalCurrency, PAYPAL_CURRENCIES } from '#money';
import { quoted, when } from '../context.js';
import type { Term } from './term.js';
import { errorIf } from './values.js';

export const currency = {
  check: ({ currency }: Pick<Terms, 'currency'>) =>
    errorIf(
      !isPayPalCurrency(currency),
      'currency',
      `must be one that PayPal can send: ${PAYPAL_CURRENCIES.join(', ')}`,
    ),
  judge: {
    currency: ({ terms }, proposal) =>
      when(
        proposal.currency !== terms.currency,
        'mismatch',
        () => `The mandate pays in ${terms.currency} only, not in ${quoted(proposal.currency)}.`,
      ),
  },
  narrow: (parent, { currency = parent.currency }) =>
    errorIf(currency !== parent.currency, 'currency', `must be the parent's, ${parent.currency}`),
  words: null,
} satisfies Term;
