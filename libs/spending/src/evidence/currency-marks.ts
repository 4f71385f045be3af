/** The currencies that a mark can stand for. */
export type Currencies = readonly string[];

export interface Mark {
  readonly currencies: Currencies;
  /** No space stands between it and the number. */
  readonly isAttached: boolean;
  /** Another number stands at its far side, and may own it. */
  readonly other: 'none' | 'spaced' | 'attached';
}

const DOLLARS = ['USD', 'CAD', 'AUD', 'NZD', 'SGD', 'HKD', 'TWD', 'MXN'];
const SIGNS: Readonly<Record<string, Currencies>> = {
  '€': ['EUR'],
  '£': ['GBP'],
  '¥': ['JPY', 'CNY'],
  円: ['JPY'],
  元: ['CNY', 'TWD'],
  '₪': ['ILS'],
  '₱': ['PHP'],
  '฿': ['THB'],
  '₽': ['RUB'],
  '₹': ['INR'],
  '₩': ['KRW'],
  '₺': ['TRY'],
  '¢': [],
  $: DOLLARS,
  us$: ['USD'],
  c$: ['CAD'],
  ca$: ['CAD'],
  a$: ['AUD'],
  au$: ['AUD'],
  nz$: ['NZD'],
  s$: ['SGD'],
  hk$: ['HKD'],
  nt$: ['TWD'],
  mx$: ['MXN'],
  r$: ['BRL'],
  zł: ['PLN'],
  kr: ['SEK', 'NOK', 'DKK'],
  'kr.': ['SEK', 'NOK', 'DKK'],
  kč: ['CZK'],
  'fr.': ['CHF'],
  ドル: DOLLARS,
  ユーロ: ['EUR'],
  euro: ['EUR'],
  euros: ['EUR'],
  dollar: DOLLARS,
  dollars: DOLLARS,
  yen: ['JPY'],
  francs: ['CHF'],
  franken: ['CHF'],
  'sfr.': ['CHF'],
  pounds: ['GBP'],
  sterling: ['GBP'],
  cents: [],
  원: ['KRW'],
  руб: ['RUB'],
  lei: ['RON'],
  'cn¥': ['CNY'],
  'jp¥': ['JPY'],
};
/** These are told from words by their case. */
const CASED_SIGNS: Readonly<Record<string, Currencies>> = {
  ct: [],
  Ft: ['HUF'],
  RM: ['MYR'],
  RMB: ['CNY'],
  Rs: ['INR'],
  'Rs.': ['INR'],
};
const WORDS_AND_CODES = /^(ALL|AMD|BAM|BOB|COP|CUP|DOP|GEL|MAD|MOP|PEN|SOS|TOP|TRY|X..)$/;
export const CODES: ReadonlySet<string> = new Set(
  Intl.supportedValuesOf('currency').filter((code) => !WORDS_AND_CODES.test(code)),
);
const LOWER_CASE_CODES = /^(usd|eur|gbp|chf|jpy|cad|aud|nzd|sek|nok|dkk|pln|czk|huf)$/;

const LETTERED = '[A-Z]{3}\\$|[A-Za-z]{1,2}[$¥]|\\p{Script=Latin}+\\.?';
const SIGN = '[\\p{Sc}円元원]|ドル|ユーロ|руб';
/** More than the longest mark takes, with what may stand around it. */
const MARK_CHARS = 16;
/** Also "USD: 12", "(USD) 12", "$-12" and "$(12)". */
const BEFORE = new RegExp(
  `(\\d ?)?((?<!\\p{Script=Latin})(?:${LETTERED})|${SIGN})(\\)?:? ?(?:[-\u2013\u2212(] ?)?)$`,
  'u',
);
/** Also "12,- USD", "12.00- USD", "(12.00) USD" and "12 (USD)". */
const AFTER = new RegExp(
  `^(?:[.,:]?\\p{Pd}{1,2}(?= |\\p{Sc})|[.,:]\\p{Pd}{1,2}|\\))?( ?\\((?=[^\\s\\d]{1,3}\\))| ?)(${LETTERED}|${SIGN})( ?\\d)?`,
  'u',
);

/** As in "12 Sterling Road" and "5 pounds of coffee". */
const WORD_THAT_IS_NO_MARK =
  /^ (?:pounds? of\b|(?:sterling|euro|dollar|franken|yen)[ -](?:\w+ )?(?:st|street|rd|road|ave|avenue|way|lane|ln|drive|dr|court|place|park|house|blvd|pallets?)\b)/i;

export function currenciesOf(mark: string): Currencies | undefined {
  if (mark === '') return undefined;
  const lower = mark.toLowerCase();
  const code = mark.replace(/\$$/, '');
  if (CODES.has(code) || LOWER_CASE_CODES.test(lower)) return [code.toUpperCase()];
  if (Object.hasOwn(CASED_SIGNS, mark)) return CASED_SIGNS[mark];
  if (Object.hasOwn(SIGNS, lower)) return SIGNS[lower];
  const sign = /\p{Sc}$/u.exec(mark)?.[0];
  // A sign that is not listed is still some other currency's.
  return sign === undefined ? undefined : (SIGNS[sign] ?? []);
}

/** How to write a code that a field gave. One that is also a word, such as TRY, becomes the sign of some other currency. */
export const markOfCode = (code: string): string =>
  CODES.has(code.toUpperCase()) ? code.toUpperCase() : '¤';

function markOf(
  currencies: Currencies | undefined,
  space: string,
  other: string | undefined,
): Mark | undefined {
  return (
    currencies && {
      currencies,
      isAttached: space === '',
      other: other === undefined ? 'none' : other.includes(' ') ? 'spaced' : 'attached',
    }
  );
}

/** The mark with which this text ends. */
export function markBefore(text: string): Mark | undefined {
  const [, other, mark = '', space = ''] = BEFORE.exec(text.slice(-MARK_CHARS)) ?? [];
  return markOf(currenciesOf(mark), space, other);
}

/** The mark with which this text begins. A point after it may end the sentence. */
export function markAfter(text: string): Mark | undefined {
  if (WORD_THAT_IS_NO_MARK.test(text)) return undefined;
  const [, space = '', mark = '', other] = AFTER.exec(text) ?? [];
  return markOf(currenciesOf(mark.replace(/\.$/, '')), space, mark.endsWith('.') ? undefined : other);
}

/** What a number's marks allow; undefined if it has none. A mark between two numbers counts for both unless it is plainly the other's. */
export function currenciesBetween(before: Mark | undefined, after: Mark | undefined): Currencies | undefined {
  const [first, second] = [before, after].filter(
    (mark): mark is Mark => mark !== undefined && (mark.isAttached || mark.other !== 'attached'),
  );
  if (!first || !second) return first?.currencies;
  const both = first.currencies.filter((code) => second.currencies.includes(code));
  if (both.length > 0) return both;
  const own = [first, second].filter(({ other }) => other === 'none');
  const [mark, ...more] = own.length === 1 ? own : [first, second].filter(({ isAttached }) => isAttached);
  return mark && more.length === 0 ? mark.currencies : [];
}
