import { decimalsOf } from './currency.js';

/**
 * Hundredths of the major unit, for every currency: 150 yen is 15000n. One scale lets face values be compared
 * across currencies, and it is the scale of PayPal's settlement reports.
 */
export type Cents = bigint;

/** How an amount is spelled in the API and in events. */
export const DECIMAL_PATTERN = /^-?\d{1,30}(\.\d{1,30})?$/;

function split(amount: string): { negative: boolean; whole: string; fraction: string } {
  if (!DECIMAL_PATTERN.test(amount)) throw new RangeError(`Not a decimal amount: ${JSON.stringify(amount)}`);
  const negative = amount.startsWith('-');
  const [whole = '', fraction = ''] = amount.slice(negative ? 1 : 0).split('.');
  return { negative, whole, fraction };
}

/** The amount in cents, with any finer fraction rounded away from zero, so that it never slips under a cap. */
export function centsRoundedUp(amount: string): Cents {
  const { negative, whole, fraction } = split(amount);
  const carry = /[1-9]/.test(fraction.slice(2)) ? 1n : 0n;
  const size = BigInt(whole + fraction.slice(0, 2).padEnd(2, '0')) + carry;
  return negative ? -size : size;
}

/** Undefined unless the text is a decimal that is a whole number of cents. */
export function parseCents(amount: string): Cents | undefined {
  if (!DECIMAL_PATTERN.test(amount) || /[1-9]/.test(split(amount).fraction.slice(2))) return undefined;
  return centsRoundedUp(amount);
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
  const { fraction } = split(amount);
  return fraction.length <= 2 && !/[1-9]/.test(fraction.slice(decimalsOf(currency)));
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
