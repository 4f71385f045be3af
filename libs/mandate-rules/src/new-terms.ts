import type { FieldError, Terms } from '#contracts';
import { errorIf } from './check-terms.js';

/** What earlier releases accepted, and so is an error only in terms that are not registered yet. */
export const newTermsErrors = ({ payees }: Pick<Terms, 'payees'>): FieldError[] =>
  payees.flatMap(({ rail, account }, index) =>
    errorIf(
      rail === 'refund' && account !== undefined,
      `payees[${index}].account`,
      'must be left out for a refund, which goes to whoever paid the capture; to limit who is refunded, list captures',
    ),
  );
