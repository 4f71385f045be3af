import {
  MANDATE_ID,
  parseWith,
  type BudgetRequest,
  Terms,
  type FieldError,
  type ExpectedTerms,
  type Limit,
  type Parsed,
  type Payee,
} from '#contracts';
import { centsRoundedUp, decimalsOf, hasValidPrecision, isPayPalCurrency, PAYPAL_CURRENCIES } from '#money';
import { durationMsOf, isTimeZone, rollingMsOf } from './periods.js';
import { PAYPAL_ID } from './rules.js';

/** Terms travel in an event twice, as JSON and as a JWS, and an event must fit in one Kafka message. */
export const MAX_TERMS_BYTES = 256 * 1024;
const LARGEST_CAP_CENTS = 10n ** 17n;
const ACCOUNT = /^([^\s@\p{C}]+@[^\s@\p{C}]+\.[^\s@\p{C}]+|[A-Z0-9]{13})$/u;

export const errorIf = (wrong: boolean, field: string, message: string): FieldError[] =>
  wrong ? [{ field, message }] : [];

/** Reads a root mandate's terms. An unknown field is an error, so that a misspelt cap does not become no cap. */
export function checkTerms(input: unknown): Parsed<Terms> {
  const { payees, payeeGroups } = (input ?? {}) as Record<string, unknown>;
  const parsed = parseWith(
    Terms,
    payeeGroups ? { ...(input as object), payees: payees ?? [] } : input,
    'terms',
  );
  if (!parsed.ok) return parsed;
  const terms = parsed.value;
  const errors = [
    ...placeErrors(terms),
    ...errorIf(MANDATE_ID.test(terms.name ?? ''), 'name', 'must not look like an id'),
    ...errorIf(
      new Set(terms.budgets).size < (terms.budgets?.length ?? 0),
      'budgets',
      'must name each budget once',
    ),
    ...durationErrors(terms.holdFor, 'holdFor'),
    ...durationErrors(terms.repeatWindow, 'repeatWindow', durationMsOf),
    ...errorIf(
      Buffer.byteLength(JSON.stringify(terms)) > MAX_TERMS_BYTES,
      'terms',
      `must be at most ${MAX_TERMS_BYTES} bytes`,
    ),
    ...capErrors(terms),
    ...terms.payees.flatMap((payee, index) => [
      ...payeeErrors(payee, `payees[${index}]`),
      ...errorIf(
        terms.payees.findIndex(({ id }) => id === payee.id) < index,
        `payees[${index}].id`,
        'is used by an earlier payee',
      ),
    ]),
  ];
  return errors.length > 0 ? { ok: false, errors } : parsed;
}

export function budgetErrors(budget: BudgetRequest): FieldError[] {
  const { limits, currency } = budget;
  return [
    ...placeErrors(budget),
    ...limits.flatMap((limit, index) => limitErrors(limit, `limits[${index}]`, currency)),
  ];
}

export function expectedBoundErrors({
  currency,
  maxPerPayment,
  limits = [],
}: Pick<ExpectedTerms, 'currency' | 'maxPerPayment' | 'limits'>): FieldError[] {
  return [
    ...placeErrors({ currency }),
    ...amountErrors(maxPerPayment, 'maxPerPayment', currency),
    ...limits.flatMap((limit, index) => limitErrors(limit, `limits[${index}]`, currency, true)),
  ];
}

function placeErrors({ currency, timeZone }: Pick<Terms, 'currency' | 'timeZone'>): FieldError[] {
  return [
    ...errorIf(
      !isPayPalCurrency(currency),
      'currency',
      `must be one that PayPal can send: ${PAYPAL_CURRENCIES.join(', ')}`,
    ),
    ...errorIf(
      timeZone !== undefined && !isTimeZone(timeZone),
      'timeZone',
      'must be an IANA zone, such as Europe/Berlin',
    ),
  ];
}

const durationErrors = (duration: string | undefined, field: string, msOf = rollingMsOf): FieldError[] =>
  errorIf(
    duration !== undefined && msOf(duration) === undefined,
    field,
    'must be an ISO 8601 duration of at most 366 days, without months or years, such as PT1H or P7D',
  );

export const accountErrors = (account: string | undefined, field: string): FieldError[] =>
  errorIf(!ACCOUNT.test(account ?? ''), field, 'must be an e-mail address or a 13-character PayPal id');

/** Errors in the terms that a task can narrow. */
export function capErrors(terms: Terms): FieldError[] {
  const { currency } = terms;
  return [
    ...amountErrors(terms.maxPerPayment, 'maxPerPayment', currency),
    ...amountErrors(terms.maxTotal, 'maxTotal', currency),
    ...amountErrors(terms.approvalAbove, 'approvalAbove', currency, 0n),
    ...errorIf(
      centsRoundedUp(terms.maxPerPayment) > centsRoundedUp(terms.maxTotal),
      'maxPerPayment',
      'must not be more than maxTotal',
    ),
    ...errorIf(
      Date.parse(terms.validUntil) < Date.parse(terms.validFrom),
      'validUntil',
      'must not be before validFrom',
    ),
    ...(terms.limits ?? []).flatMap((limit, index) => limitErrors(limit, `limits[${index}]`, currency)),
    ...(terms.approvals ?? []).flatMap(({ above, within }, index) => [
      ...amountErrors(above, `approvals[${index}].above`, currency, 0n),
      ...durationErrors(within, `approvals[${index}].within`, durationMsOf),
    ]),
  ];
}

function amountErrors(amount: string | undefined, field: string, currency: string, least = 1n): FieldError[] {
  if (amount === undefined) return [];
  const cents = centsRoundedUp(amount);
  return [
    ...errorIf(cents < least, field, least > 0n ? 'must be more than zero' : 'must not be negative'),
    ...errorIf(cents >= LARGEST_CAP_CENTS, field, 'must have at most 15 digits before the point'),
    ...errorIf(
      !hasValidPrecision(amount, currency),
      field,
      `must have at most ${decimalsOf(currency)} decimals in this currency`,
    ),
  ];
}

function limitErrors(
  { period, rolling, maxAmount, maxCount, per }: Limit,
  field: string,
  currency: string,
  mayBeForAllTime = per !== undefined,
): FieldError[] {
  return [
    ...errorIf(
      period === undefined ? rolling === undefined && !mayBeForAllTime : rolling !== undefined,
      field,
      'must have either period or rolling',
    ),
    ...errorIf(
      maxAmount === undefined && maxCount === undefined,
      field,
      'must have maxAmount, maxCount or both',
    ),
    ...durationErrors(rolling, `${field}.rolling`),
    ...amountErrors(maxAmount, `${field}.maxAmount`, currency),
  ];
}

function payeeErrors({ rail, account, captures, anyCapture }: Payee, field: string): FieldError[] {
  if (rail === 'refund') {
    return [
      ...errorIf(
        (captures !== undefined) === (anyCapture === true),
        field,
        'must have either captures or anyCapture: true',
      ),
      ...errorIf(
        captures?.some((id) => !PAYPAL_ID.test(id)) === true,
        `${field}.captures`,
        'must hold PayPal capture ids',
      ),
    ];
  }
  return [
    ...accountErrors(account, `${field}.account`),
    ...errorIf(
      captures !== undefined || anyCapture !== undefined,
      field,
      'may name captures only on the refund rail',
    ),
  ];
}
