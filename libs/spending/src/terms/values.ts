import type { FieldError } from '#contracts';
import { centsRoundedUp, decimalsOf, hasValidPrecision } from '#money';
import { rollingMsOf } from '../periods.js';

const LARGEST_CAP_CENTS = 10n ** 17n;

export const errorIf = (wrong: boolean, field: string, message: string): FieldError[] =>
  wrong ? [{ field, message }] : [];

export const exceeds = (amount: string | undefined, cap: string | undefined): boolean =>
  amount !== undefined && cap !== undefined && centsRoundedUp(amount) > centsRoundedUp(cap);

export const raisedErrors = (field: string, amount?: string, parents?: string): FieldError[] =>
  errorIf(exceeds(amount, parents), field, `must not be more than the parent's ${parents}`);

export function subsetErrors(field: string, items: string[] = [], parents: string[] = []): FieldError[] {
  const index = items.findIndex((item) => !parents.includes(item));
  return errorIf(index >= 0, `${field}[${index}]`, `must be one of the parent's ${field}`);
}

export function amountErrors(
  amount: string | undefined,
  field: string,
  currency: string,
  least = 1n,
): FieldError[] {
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

export const durationErrors = (
  duration: string | undefined,
  field: string,
  msOf = rollingMsOf,
): FieldError[] =>
  errorIf(
    duration !== undefined && msOf(duration) === undefined,
    field,
    'must be an ISO 8601 duration of at most 366 days, without months or years, such as PT1H or P7D',
  );

export const listOf = (names: readonly string[] | undefined): string | undefined =>
  names?.join(', ') || undefined;
