import type { BodyOf, ExpectedTerms, ROUTES } from '#contracts';
import { errorIf, expectedBoundErrors } from '#spending';
import { formatAmount, toCents } from '#money';
import { Problem } from '#service';
import { checkZone, readBound } from '../periods.js';
import { iso, wholeSecond } from '../spans.js';

/** The terms as they are recorded. PayPal dates to the second, so they begin on a whole one. */
export function readExpectedTerms({
  timeZone = 'UTC',
  ...given
}: BodyOf<typeof ROUTES.expectedPayments.state>): ExpectedTerms {
  checkZone(timeZone);
  const { counterparty, kind, currency } = given;
  const from = wholeSecond(readBound('validFrom', given.validFrom, timeZone));
  const to = readBound('validUntil', given.validUntil, timeZone, true);
  const errors = [
    ...errorIf(
      (counterparty === undefined) === (kind === undefined),
      'counterparty',
      'or kind must be given, and not both',
    ),
    ...errorIf(to <= from, 'validUntil', 'must be later than validFrom'),
    ...expectedBoundErrors(given),
  ];
  if (errors.length > 0) throw Problem.invalid(errors);
  return {
    ...given,
    name: given.name.trim(),
    counterparty: counterparty?.trim(),
    maxPerPayment: formatAmount(toCents(given.maxPerPayment), currency),
    timeZone,
    validFrom: iso(from),
    validUntil: iso(to),
  };
}
