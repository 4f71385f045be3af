import { parseWith, Terms, type FieldError, type Limit, type Parsed, type Payee } from '#contracts';
import { centsRoundedUp, decimalsOf, hasValidPrecision, isPayPalCurrency, PAYPAL_CURRENCIES } from '#money';
import { isTimeZone, rollingMsOf } from './periods.js';
import { PAYPAL_ID } from './rules.js';

/** Terms travel in an event twice, as JSON and as a JWS, and an event must fit in one Kafka message. */
export const MAX_TERMS_BYTES = 256 * 1024;
const LARGEST_CAP_CENTS = 10n ** 17n;
const ACCOUNT = /^([^\s@\p{C}]+@[^\s@\p{C}]+\.[^\s@\p{C}]+|[A-Z0-9]{13})$/u;

export const errorIf = (wrong: boolean, field: string, message: string): FieldError[] =>
  wrong ? [{ field, message }] : [];

/** Reads a root mandate's terms. An unknown field is an error, so that a misspelt cap does not become no cap. */
export function checkTerms(input: unknown): Parsed<Terms> {
  const parsed = parseWith(Terms, input, 'terms');
  if (!parsed.ok) return parsed;
  const terms = parsed.value;
  const errors = [
    ...errorIf(
      !isPayPalCurrency(terms.currency),
      'currency',
      `must be one that PayPal can send: ${PAYPAL_CURRENCIES.join(', ')}`,
    ),
    ...errorIf(
      terms.timeZone !== undefined && !isTimeZone(terms.timeZone),
      'timeZone',
      'must be an IANA zone, such as Europe/Berlin',
    ),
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
  { period, rolling, maxAmount, maxCount }: Limit,
  field: string,
  currency: string,
): FieldError[] {
  return [
    ...errorIf(
      (period === undefined) === (rolling === undefined),
      field,
      'must have either period or rolling',
    ),
    ...errorIf(
      maxAmount === undefined && maxCount === undefined,
      field,
      'must have maxAmount, maxCount or both',
    ),
    ...errorIf(
      rolling !== undefined && rollingMsOf(rolling) === undefined,
      `${field}.rolling`,
      'must be an ISO 8601 duration of at most 366 days, without months or years, such as PT1H or P7D',
    ),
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
    ...errorIf(
      !ACCOUNT.test(account ?? ''),
      `${field}.account`,
      'must be an e-mail address or a 13-character PayPal id',
    ),
    ...errorIf(
      captures !== undefined || anyCapture !== undefined,
      field,
      'may name captures only on the refund rail',
    ),
  ];
}
