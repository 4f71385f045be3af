import { isNoTime, lengthOf } from '#words';
import { durationMsOf } from '../periods.js';
import type { Term } from './term.js';
import { durationErrors } from './values.js';

/** It bounds the search for earlier payments of the same amount, in `bills/`. */
export const repeatWindow = {
  check: (terms) => durationErrors(terms.repeatWindow, 'repeatWindow', durationMsOf),
  words: [
    'The same amount again',
    ({ repeatWindow = 'PT1H' }) =>
      isNoTime(repeatWindow)
        ? 'Paid, unless the invoice is the same'
        : `Refused within ${lengthOf(repeatWindow)}, unless both have invoices or the agent confirms it`,
  ],
} satisfies Term;
