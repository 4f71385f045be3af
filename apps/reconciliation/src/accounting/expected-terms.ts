import { RECONCILIATION_LIMITS, type BodyOf, type ExpectedTerms, type ROUTES } from '#contracts';
import { countOf, type Sql } from '#eventing';
import { errorIf, expectedBoundErrors } from '#spending';
import { formatAmount, toCents } from '#money';
import { checkZone, Problem, readBound } from '#service';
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

/** Two of one name would double its bounds, so a retry gets the first, and other terms are refused. */
export async function findNamesake(sql: Sql, terms: ExpectedTerms): Promise<string | undefined> {
  const [namesake] = await sql.query<{ id: string; isSame: boolean }>(
    `SELECT id, terms = $1 AND ending IS NULL AS "isSame" FROM expected_payments
     WHERE lower(terms ->> 'name') = lower($2) AND greatest(valid_from, $3) < least(ends_at, $4)`,
    [terms, terms.name, terms.validFrom, terms.validUntil],
  );
  if (namesake?.isSame === false)
    throw Problem.conflict(
      `${namesake.id} has this name for some of that time. Withdraw it if it was a mistake. Otherwise end it and begin where it ends, or choose another name.`,
    );
  return namesake?.id;
}

export async function assertRoom(sql: Sql): Promise<void> {
  const { expectedPayments: most } = RECONCILIATION_LIMITS;
  if ((await countOf(sql, 'expected_payments WHERE ends_at > now()')) >= most)
    throw Problem.conflict(`${most} expected payments have not ended yet. End some first.`);
}
