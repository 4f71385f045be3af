import { markOfCode } from './currency-marks.js';
import { NOT_MONEY, POINT } from './markers.js';

const COUNTS_OR_NAMES =
  /(?:quantity|qty|quantita|cantidad|menge|aliquotaiva|cents|micros|minor|amount_decimal|count|percent(?:age)?|(?:tax|vat|exchange|calculation|currency|conversion|fx|discount|interest)_?rate|numeric|measure|weight|hours|version|number|code|(?:^|[:_]|version|line|order|invoice)id)$/i;
const HOLDS_MONEY = /amount|total|price|due|^value$/i;

/** Whether an XML element or a JSON key of this name holds something other than money, or cents. "Discount" only ends like a count. */
export const holdsNoMoney = (field: string): boolean =>
  COUNTS_OR_NAMES.test(field) && !/discount$/i.test(field);

/** In XML and JSON a point is always the decimal mark: 41.500 is forty-one and a half. */
export const asDecimal = (value: string): string =>
  value.replace(/^(\s*[+-]?\d+)\.(\d+\s*)$/, `$1${POINT}$2`);

const INNERMOST_OBJECT = /\{[^{}]*\}/g;
const CURRENCY_MEMBER = /["'](?:price_?|iso_?)?currency(?:_?(?:code|id))?["']\s*:\s*["']([a-z]{3})["']/i;
const NUMBER_MEMBER = /["']([\w-]{1,64})["']\s*:\s*(["']?)(-?\d+(?:\.\d+)?)\2(?=\s*(?:[,}\]]|$))/g;

/** A whole number may count cents, so it takes its sibling's currency only where that has none. */
function withOwnCurrency(object: string): string {
  const code = CURRENCY_MEMBER.exec(object)?.[1];
  if (code === undefined) return object;
  const currency = markOfCode(code);
  return object
    .replace(CURRENCY_MEMBER, `(${currency})`)
    .replace(NUMBER_MEMBER, (member, key: string, _quote, value: string) =>
      !holdsNoMoney(key) && (value.includes('.') || (currency === 'JPY' && HOLDS_MONEY.test(key)))
        ? `"${key}": "${asDecimal(value)} ${currency}"`
        : member,
    );
}

/** Puts what JSON says of a number beside it. Agents send fragments and JSON within prose, which no parser takes. */
export const withJsonFields = (text: string): string =>
  text
    .replace(INNERMOST_OBJECT, withOwnCurrency)
    .replace(
      NUMBER_MEMBER,
      (_member, key: string, _quote, value: string) =>
        `"${key}": "${holdsNoMoney(key) ? NOT_MONEY + value : asDecimal(value)}"`,
    );

/** The escapes of a JSON string, which are often left in a page that came through a tool. */
export const withoutJsonEscapes = (text: string): string =>
  text.replace(/\\(?:u[\da-fA-F]{4}|[nrt"/\\])/g, (escape) => JSON.parse(`"${escape}"`) as string);
