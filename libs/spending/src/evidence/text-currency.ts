import { currenciesOf, markOfCode, type Currencies } from './currency-marks.js';

const DECLARED =
  /(?:currency(?:[ _]?code)?|währung|devise|moneda|valuta|(?:amounts?|prices?|beträge|preise)(?: are)?(?: \w+)? in)["']?[ :=\n"']{1,6}([a-z]{3}(?![a-z])|[a-z]{0,2}\p{Sc})/giu;
/** Many codes are also abbreviations, such as CAD and PHP. Those count only in parentheses or in a cell of their own. */
const MENTIONED =
  /[A-Z]{0,2}\p{Sc}|円|\b(?:USD|EUR|GBP|CHF|JPY|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|usd|eur|gbp|chf|kr|[Ee]uros?)\b|zł|Kč|(?<=[(\n,;"] ?| in )[A-Z]{3}(?= ?(?:[)\n,;".]|$))/gu;

const EVERY_CODE: ReadonlySet<string> = new Set(Intl.supportedValuesOf('currency'));

const currenciesIn = (marks: readonly string[]): Currencies[] =>
  [...new Set(marks)].map(currenciesOf).filter((each) => each !== undefined);

function declaredIn(text: string): Currencies[] {
  const marks = Array.from(text.matchAll(DECLARED), ([, mark = '']) => mark.toUpperCase());
  // "Prices in all shops" declares no lek.
  return currenciesIn(
    marks.map((mark) => (EVERY_CODE.has(mark) && mark !== 'ALL' ? markOfCode(mark) : mark)),
  );
}

/** The currencies that a text declares, or else those that it names by a code or by a sign that no other has. */
export function currenciesNamed(text: string, ofAmounts: readonly Currencies[]): Currencies {
  const plain = (all: readonly Currencies[]): string[] => all.filter((each) => each.length === 1).flat();
  const declared = plain(declaredIn(text));
  return declared.length > 0 ? declared : plain([...ofAmounts, ...currenciesIn(text.match(MENTIONED) ?? [])]);
}

/**
 * What a number with no mark of its own can be in: the currency that the text declares, or else that of its other amounts, or
 * else that which it mentions. Where these disagree it is in none. Undefined if the text names no currency.
 */
export function currenciesOfText(text: string, ofAmounts: readonly Currencies[]): Currencies | undefined {
  const declared = declaredIn(text);
  const own = declared.length > 0 ? declared : ofAmounts;
  const [first, ...others] = own.length > 0 ? own : currenciesIn(text.match(MENTIONED) ?? []);
  return first?.filter((code) => others.every((each) => each.includes(code)));
}
