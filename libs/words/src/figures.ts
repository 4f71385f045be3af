import { Duration } from 'luxon';
import { formatAmount, isPayPalCurrency, parseCents } from '#money';

/** Groups the digits of a decimal string, which never passes through a float. */
export function grouped(amount: string): string {
  return amount.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

/** With the currency's own decimals. An amount that was refused for its decimals or its currency stays as it was sent. */
export function money(amount: string, currency: string): string {
  const cents = isPayPalCurrency(currency) && !/\.\d{3}/.test(amount) ? parseCents(amount) : undefined;
  return `${grouped(cents === undefined ? amount : formatAmount(cents, currency))}\u00a0${currency}`;
}

/** Outlay's own sentences spell amounts as the API does. What they quote is left alone. */
export function withMoney(sentence: string): string {
  return sentence.replace(
    /"[^"]*"|(?<![\w.,-])(\d+(?:\.\d\d)?) ([A-Z]{3})\b|(?<![\w.,-])\d{4,}\.\d\d(?!\d)/g,
    (found, amount?: string, currency?: string) => {
      if (amount && currency) return isPayPalCurrency(currency) ? money(amount, currency) : found;
      return found.startsWith('"') ? found : grouped(found);
    },
  );
}

/** An ISO 8601 duration, such as P7D, in words. */
export function lengthOf(iso: string): string {
  const length = Duration.fromISO(iso, { locale: 'en-GB' });
  return length.isValid ? length.toHuman() : iso;
}

export const isNoTime = (iso: string): boolean => Duration.fromISO(iso).toMillis() === 0;

export function counted(count: number, noun: string): string {
  return `${grouped(String(count))} ${noun}${count === 1 ? '' : 's'}`;
}

export function sentenceCase(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/[_.-]/g, ' ');
}

const LISTED = 6;

export function listed(names: readonly string[]): string {
  const rest = names.length - LISTED;
  return (names.slice(0, LISTED).join(', ') || 'None') + (rest > 0 ? ` and ${rest} more` : '');
}
