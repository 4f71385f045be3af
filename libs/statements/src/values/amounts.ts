import { decimalsOf, type Cents } from '#money';

export type DecimalMark = '.' | ',';

const PLAIN = /^-?\d{1,13}[.,]\d\d$/;
const SIGNED = /^(\(?)([-+]?)([\d.,' ]+)(-?)(\)?)$/;
const NUMBER = /^(\d*|[1-9]\d{0,2}([.,' ])(?:\d{2,3}\2)*\d{3})(?:([.,])(\d+))?$/;
/** A thousand and more to some, and little more than one to others. */
const TWO_WAYS = /^[1-9]\d{0,2}([.,])\d{3}$/;
const SYMBOL = /(?:\b(?:US|AU|CA|NZ|HK|MX|NT|[ACRS]))?\$|[€£¥￥円元]|zł/;
const MAX_WHOLE_DIGITS = 13;

/** The decimal mark, if this amount can be read in only one way. */
export function decimalMarkIn(text: string): DecimalMark | undefined {
  if (text.length > 40) return undefined;
  return /\d([.,])\d{1,2}\D*$/.exec(text)?.[1] as DecimalMark | undefined;
}

function unsigned(digits: string, currency: string, mark: DecimalMark | undefined): Cents | string {
  const [, whole = '', grouping, point, fraction = ''] = NUMBER.exec(digits) ?? [];
  if ((whole === '' && fraction === '') || (point && point === grouping)) return 'is not an amount';
  const either = TWO_WAYS.exec(digits)?.[1];
  if (either) {
    const isGrouped = mark ? either !== mark : decimalsOf(currency) === 0;
    if (isGrouped) return BigInt(digits.replace(either, '')) * 100n;
    if (!mark) return 'can be read with a thousands mark or a decimal mark. Write it with two decimals';
  }
  if (/[1-9]/.test(fraction.slice(2))) return 'has more than two decimals';
  const units = whole.replace(/\D/g, '');
  if (units.length > MAX_WHOLE_DIGITS) return 'is too large to be an amount';
  return BigInt(units + fraction.slice(0, 2).padEnd(2, '0'));
}

/** The amount, or the end of a sentence that says what is wrong with it. `mark` is what the rest of the file uses. */
export function readAmount(text: string, currency: string, mark: DecimalMark | undefined): Cents | string {
  if (PLAIN.test(text)) return BigInt(text.slice(0, -3) + text.slice(-2));
  if (text.length > 40) return 'is not an amount';
  const bare = text
    .replace(currency, '')
    .replace(SYMBOL, '')
    .replace(/[−–]/, '-')
    .replaceAll('’', "'")
    .replace(/\s+/g, ' ')
    .replace(/(?<!\d) | (?!\d)/g, '');
  // Accounting formats show zero as a dash.
  if (bare === '-') return 0n;
  const [, open = '', before = '', digits = '', after = '', close = ''] = SIGNED.exec(bare) ?? [];
  if (open.length !== close.length || (open + before + after).length > 1) return 'is not an amount';
  const size = unsigned(digits, currency, mark);
  return typeof size === 'bigint' && (open || after || before === '-') ? -size : size;
}
