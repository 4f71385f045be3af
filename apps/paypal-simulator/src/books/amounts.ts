export const CURRENCIES: readonly string[] =
  'AUD BRL CAD CHF CNY CZK DKK EUR GBP HKD HUF ILS JPY MXN MYR NOK NZD PHP PLN SEK SGD THB TWD USD'.split(
    ' ',
  );

export const AMOUNT_SYNTAX = /^-?\d{1,15}(\.\d{1,15})?$/;

const isWholeUnit = (currency: string): boolean => ['HUF', 'JPY', 'TWD'].includes(currency);

export function hundredths(value: string): bigint {
  const [units = '', decimals = ''] = value.split('.');
  return BigInt(units + `${decimals}00`.slice(0, 2));
}

export function decimal(amount: bigint, currency: string): string {
  const digits = String(amount < 0n ? -amount : amount).padStart(3, '0');
  const units = (amount < 0n ? '-' : '') + digits.slice(0, -2);
  return isWholeUnit(currency) && digits.endsWith('00') ? units : `${units}.${digits.slice(-2)}`;
}

export function negated(value: string, currency: string): string {
  return decimal(-hundredths(value), currency);
}

/** PayPal's code for what is wrong with an amount to be paid, if anything is. */
export function amountIssue(value: string, currency: string): string | undefined {
  const decimals = value.split('.')[1] ?? '';
  if (!CURRENCIES.includes(currency)) return 'CURRENCY_NOT_SUPPORTED';
  if (decimals !== '' && isWholeUnit(currency)) return 'DECIMALS_NOT_SUPPORTED';
  if (decimals.length > 2) return 'DECIMAL_PRECISION';
  return hundredths(value) > 0n ? undefined : 'CANNOT_BE_ZERO_OR_NEGATIVE';
}

/** Rounded half up to the currency's smallest unit. */
export function feeOn(value: string, currency: string, basisPoints: number): string {
  const unit = isWholeUnit(currency) ? 100n : 1n;
  const units = (hundredths(value) * BigInt(basisPoints) + 5_000n * unit) / (10_000n * unit);
  return decimal(units * unit, currency);
}

export function roundedUp(value: string, currency: string): string {
  const unit = isWholeUnit(currency) ? 100n : 1n;
  return decimal(((hundredths(value) + unit - 1n) / unit) * unit, currency);
}
