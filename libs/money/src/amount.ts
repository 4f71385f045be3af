import { decimalsOf } from './currency.js';

/**
 * Hundredths of the major unit, for every currency: 150 yen is 15000n. One scale lets face values be compared
 * across currencies, and it is the scale of PayPal's settlement reports.
 */
export type Cents = bigint;

/** How an amount is spelled in the API and in events. */
export const DECIMAL_PATTERN = /^-?\d{1,30}(\.\d{1,30})?$/;

/** The whole cents with their sign, and the digits that are finer than those. */
function split(amount: string): { cents: Cents; finer: string } {
  if (!DECIMAL_PATTERN.test(amount)) throw new RangeError(`Not a decimal amount: ${JSON.stringify(amount)}`);
  const point = amount.indexOf('.');
  if (point < 0) return { cents: BigInt(amount) * 100n, finer: '' };
  const cents = BigInt(amount.slice(0, point) + amount.slice(point + 1, point + 3).padEnd(2, '0'));
  return { cents, finer: amount.slice(point + 3) };
}

const isZero = (digits: string): boolean => digits === '' || !/[1-9]/.test(digits);

/** The amount in cents, with any finer fraction rounded away from zero, so that it never slips under a cap. */
export function centsRoundedUp(amount: string): Cents {
  const { cents, finer } = split(amount);
  return isZero(finer) ? cents : cents + (amount.startsWith('-') ? -1n : 1n);
}

/** Undefined unless the text is a decimal that is a whole number of cents. */
export function parseCents(amount: string): Cents | undefined {
  if (!DECIMAL_PATTERN.test(amount)) return undefined;
  const { cents, finer } = split(amount);
  return isZero(finer) ? cents : undefined;
}

/** For amounts that were checked at the edge. */
export function toCents(amount: string): Cents {
  const cents = parseCents(amount);
  if (cents === undefined) throw new RangeError(`Not a whole number of cents: ${JSON.stringify(amount)}`);
  return cents;
}

/**
 * Whether PayPal can send the amount unrounded. A third decimal is refused even when it is zero,
 * because "1.000" means one thousand to half the world.
 */
export function hasValidPrecision(amount: string, currency: string): boolean {
  const { cents, finer } = split(amount);
  return finer === '' && (decimalsOf(currency) > 0 || cents % 100n === 0n);
}

/** The spelling that PayPal takes: "242.80" for EUR, "10000" for JPY. It never drops a fraction. */
export function formatAmount(cents: Cents, currency: string): string {
  const size = cents < 0n ? -cents : cents;
  const whole = `${cents < 0n ? '-' : ''}${size / 100n}`;
  const fraction = size % 100n;
  if (fraction === 0n && decimalsOf(currency) === 0) return whole;
  return `${whole}.${String(fraction).padStart(2, '0')}`;
}

/** PayPal's replies are not normalised: "1.0" and "1.00" are one amount. */
export function isSameAmount(left: string, right: string): boolean {
  const cents = parseCents(left);
  return cents !== undefined && cents === parseCents(right);
}
