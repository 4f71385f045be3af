import { decimalsOf, PAYPAL_CURRENCIES, type Cents } from '#money';
import { decimalMarkIn, readAmount, type DecimalMark } from '#statements';

/** Each sign, in capitals, with the currencies that it can stand for. */
const SIGNS: ReadonlyMap<string, string> = new Map([
  ...PAYPAL_CURRENCIES.map((code) => [code, code] as const),
  ...Object.entries({
    $: 'AUD CAD HKD MXN NZD SGD TWD USD',
    '€': 'EUR',
    EURO: 'EUR',
    EUROS: 'EUR',
    '£': 'GBP',
    '¥': 'JPY CNY',
    '￥': 'JPY CNY',
    円: 'JPY',
    元: 'CNY TWD',
    RMB: 'CNY',
    US$: 'USD',
    A$: 'AUD',
    AU$: 'AUD',
    C$: 'CAD',
    CA$: 'CAD',
    NZ$: 'NZD',
    HK$: 'HKD',
    MX$: 'MXN',
    NT$: 'TWD',
    S$: 'SGD',
    R$: 'BRL',
    KR: 'DKK NOK SEK',
    FR: 'CHF',
    SFR: 'CHF',
    ZŁ: 'PLN',
    KČ: 'CZK',
    FT: 'HUF',
    RM: 'MYR',
    '₪': 'ILS',
    '₱': 'PHP',
    '฿': 'THB',
  }),
]);
const ISO_CODES = new Set(Intl.supportedValuesOf('currency'));

const WORD = /[\p{L}\p{Sc}]+/gu;
const SIGN = /(?:s?fr|kr)\.|[\p{L}\p{Sc}]+/giu;
const SIGN_INSIDE = /\d[^\d]*[\p{L}\p{Sc}][^\d]*\d/u;
const TWO_WAYS = /^[1-9]\d{0,2}([.,])\d{3}$/;
const GROUPED_TWICE = /\d([.,])\d{2,3}\1\d{3}/;
const LONGEST_CHARS = 40;

export const isCurrencySign = (word: string): boolean =>
  SIGNS.has(word.toUpperCase()) || ISO_CODES.has(word) || /^\p{Sc}$/u.test(word);

export const standsFor = (sign: string, currency: string): boolean =>
  sign.toUpperCase() === currency ||
  (SIGNS.get(sign.toUpperCase().replace(/\.$/, ''))?.includes(currency) ?? false);

/** The signs and codes in a heading such as "Amount (EUR)". */
export const signsIn = (heading: string): string[] => heading.match(WORD)?.filter(isCurrencySign) ?? [];

export const withoutSigns = (heading: string): string =>
  heading.replace(WORD, (word) => (isCurrencySign(word) ? '' : word));

/** `120,-` is 120. */
const digitsOf = (text: string): string =>
  text
    .replace(/\p{Cf}/gu, '')
    .replace(SIGN, '')
    .trim()
    .replace(/(?<=\d)([.,])[-–—]+$/, (_ending, mark: string) => `${mark}00`);

/** Whether a cell is written as an amount, in any style and currency. */
export const isFigure = (cell = ''): boolean =>
  cell.length <= LONGEST_CHARS &&
  /^[-(]?\d[\d.,'’\s]*\)?$/.test(digitsOf(cell)) &&
  !/\d\.\d\d?\.\d/.test(cell) &&
  (cell.match(WORD) ?? []).every(isCurrencySign);

/** The decimal mark that this spelling shows its author to use, if it shows one. */
export function markShownBy(text: string): DecimalMark | undefined {
  if (text.length > LONGEST_CHARS) return undefined;
  const digits = digitsOf(text);
  const grouping = GROUPED_TWICE.exec(digits)?.[1];
  return decimalMarkIn(digits) ?? (grouping === undefined ? undefined : grouping === '.' ? ',' : '.');
}

/** The amount, or the end of a sentence that says what is wrong and how to fix it. `mark` is what the file's other amounts use. */
export function centsIn(text: string, currency: string, mark: DecimalMark | undefined): Cents | string {
  const notOne = 'is not an amount. Write it as in 1234.50';
  if (text.length > LONGEST_CHARS || SIGN_INSIDE.test(text)) return notOne;
  const foreign = text.match(SIGN)?.find((sign) => !standsFor(sign, currency));
  if (foreign)
    return isCurrencySign(foreign.replace('.', ''))
      ? `is not in ${currency}. A run has one currency, so put this row in another`
      : notOne;
  const digits = digitsOf(text);
  const either = TWO_WAYS.exec(digits)?.[1];
  // Among amounts such as 12.50, 1.200 is more likely a thousand from somebody else's keyboard than 1.20.
  if (either && (mark === undefined ? decimalsOf(currency) > 0 : mark === either))
    return `can be read with a thousands mark or a decimal mark. Write it as ${digits.replace(either, '')}, or with two decimals`;
  const cents = readAmount(digits, currency, mark);
  if (cents === 'has more than two decimals')
    return 'has a fraction of a cent. Round it, in a spreadsheet with ROUND(..., 2)';
  if (typeof cents === 'string') return notOne;
  return decimalsOf(currency) === 0 && cents % 100n !== 0n
    ? `has decimals, and PayPal takes none in ${currency}. Round it`
    : cents;
}
