const PLAIN = /^(\d+)(?:[.,](\d{1,2}))?$/;
/** Groups of three under one mark, and then perhaps decimals under another. */
const GROUPED = /^([1-9]\d{0,2}([.,' ])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d{1,2}))?$/;
const AMBIGUOUS = /^[1-9]\d{0,2}[.,]\d{3}$/;

export type TypedAmount = { readonly amount: string } | { readonly problem: string };

/** Reads an amount as people type it, "6,40" or "1.250,00", and never guesses between a thousand and one. */
export function readTypedAmount(typed: string): TypedAmount {
  const text = typed.trim().replace(/\s/g, ' ').replaceAll('’', "'");
  if (AMBIGUOUS.test(text))
    return {
      problem: `${text} could be read in two ways. Write ${text.replace(/\D/, '')}, or use two decimals.`,
    };
  const [, whole, fraction] = PLAIN.exec(text) ?? [];
  const [, groups, , groupedFraction] = GROUPED.exec(text) ?? [];
  const digits = whole ?? groups?.replace(/\D/g, '');
  if (digits === undefined)
    return { problem: 'Write an amount such as 6.40 or 6,40, with at most two decimals.' };
  const decimals = fraction ?? groupedFraction;
  return { amount: decimals === undefined ? digits : `${digits}.${decimals.padEnd(2, '0')}` };
}

/** For a field that its form has checked already. */
export function amountFrom(typed: string): string {
  const read = readTypedAmount(typed);
  if ('problem' in read) throw new RangeError(read.problem);
  return read.amount;
}

export const optionalAmount = (typed: string): string | undefined =>
  typed === '' ? undefined : amountFrom(typed);
