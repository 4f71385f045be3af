import type { Cents } from '#money';
import { currenciesBetween, markAfter, markBefore, type Currencies } from './currency-marks.js';

export interface TextAmount {
  readonly cents: Cents;
  /** Undefined where it has no mark. */
  readonly currencies: Currencies | undefined;
}

/** Stands for a decimal mark that was written as a currency sign, or by raising the cents. */
const POINT = '\ue000';
const NUMBER = /\d{1,3}(?: \d{3})+(?:[.,\ue000]\d+)?(?![.,']?\d)|\d+(?:[.,'\ue000]\d+)*/g;
/** Every look at a number's surroundings is bounded by this, which keeps the time linear. */
const NEAR_CHARS = 32;
const LONGEST_NUMBER_CHARS = 40;
const MYRIADS: Readonly<Record<string, bigint>> = { 億: 10n ** 8n, 万: 10n ** 4n, 千: 10n ** 3n };

/** Stands for markup within a line, which shops put between a price's sign, units and cents. */
const MARKUP = '\ue001';
const INLINE_MARKUP = /(?:<\/?(?:span|b|i|u|em|strong|small|sup|bdi|font)(?:\s[^<>]*)?>|\*\*)+/gi;
const DATE_OR_TIME = new RegExp(
  `(?<![\\d.,])(?:${[
    String.raw`(?:19|20)\d\d ?([./\p{Pd}]) ?\d\d? ?\1 ?\d\d?`,
    String.raw`\d\d? ?([./\p{Pd}]) ?\d\d? ?\2 ?(?:19|20)\d\d`,
    String.raw`\d\d?([./\p{Pd}])\d\d?\3\d\d`,
    String.raw`\d\d?:\d\d(?::\d\d)?`,
  ].join('|')})(?![.,:/-]?\\d)`,
  'gu',
);

let monthNames: ReadonlySet<string> | undefined;

function isMonth(word: string | undefined): boolean {
  monthNames ??= new Set(
    'en en-GB de fr es it pt nl pl cs sv da nb hu'.split(' ').flatMap((locale) =>
      (['long', 'short'] as const).flatMap((month) => {
        const format = new Intl.DateTimeFormat(locale, { month, day: 'numeric', timeZone: 'UTC' });
        const nameOf = (nth: number): string =>
          format.formatToParts(Date.UTC(2027, nth, 15)).find(({ type }) => type === 'month')?.value ?? '';
        // "set" and "out" are short for months in some languages, and far more often words.
        return Array.from({ length: 12 }, (_, nth) => nameOf(nth).toLowerCase().replace('.', '')).filter(
          (name) => !/^(set|out|ago|gen|mag|led|lip|sty)$/.test(name),
        );
      }),
    ),
  );
  return word !== undefined && monthNames.has(word.toLowerCase());
}

function isInDate(digits: string, before: string, after: string): boolean {
  const value = Number(digits);
  if (/^ ?[年月日년월일]/.test(after)) return true;
  const isDay = /^\d\d?$/.test(digits) && value <= 31;
  const isYear = /^(19|20)\d\d$/.test(digits);
  if (!isDay && !isYear) return false;
  if (isMonth(/^(?:\.|,| of| de| ?[-\u2013] ?\d\d?\.?)?[ /-]?(\p{L}+)/u.exec(after)?.[1])) return true;
  return isMonth(
    (isYear ? /(\p{L}+)\.?,?(?: de| \d\d?(?:st|nd|rd|th)?,?)?[ /-]$/u : /(\p{L}+)\.? $/u).exec(before)?.[1],
  );
}

function withoutMarkup(text: string): string {
  return text
    .replace(/(?<=\d)(?<![.,]\d\d?)(?:<sup(?:\s[^<>]*)?>|\u00b7)(?=\d\d(?![.,]?\d))/gi, POINT)
    .replace(INLINE_MARKUP, MARKUP)
    .replace(/(?<=\d)\ue001?([.,])\ue001?(?=\d\d(?![.,]?\d))/g, '$1')
    .replace(/(?<=\d)\ue001(?=\d)/g, '\n')
    .replaceAll(MARKUP, ' ');
}

/** One way to write each number, so that "12€50", "19⁹⁹" and "1万2000" are not read in pieces, nor two columns or a date and a price as one. */
function regular(text: string): string {
  return withoutMarkup(text.replace(/[\ue000\ue001]/g, ' '))
    .replace(
      /(?<=\d)(?<![.,]\d\d?)[.,]?([\u2070\u00b9\u00b2\u00b3\u2074-\u2079]{2})(?![\u2070\u00b9\u00b2\u00b3\u2074-\u2079])/g,
      `${POINT}$1`,
    )
    .replace(
      /(?<!\ue000.?)[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]|\p{No}(?<![\u2070\u00b9\u00b2\u00b3\u2074-\u2079])/gu,
      ' ',
    )
    .normalize('NFKC')
    .replace(/(?<=\d)(?<![.,]\d\d?)([€$£])(\d\d)(?![.,]?\d)/g, `${POINT}$2$1`)
    .replace(
      /(?<![\d.,])(?:\d[\d,]{0,6}(?:\.\d{1,4})?[億万千]){1,4}(?:\d,?\d{3}|\d{1,3})?(?!\d)/g,
      (written) => {
        let [total, pending] = [0n, 0n];
        for (const [, whole = '', fraction = '', unit = ''] of written
          .replaceAll(',', '')
          .matchAll(/(\d+)(?:\.(\d+))?(.?)/g)) {
          const value = (BigInt(whole + fraction) * (MYRIADS[unit] ?? 1n)) / 10n ** BigInt(fraction.length);
          if (unit === '千' || unit === '') pending += value;
          else [total, pending] = [total + pending * (MYRIADS[unit] ?? 1n) + value, 0n];
        }
        return String(total + pending);
      },
    )
    .replace(/(?<=\d)(?:\t|[^\S\n]{2})[^\S\n]*(?=\d)/g, '\n')
    .replace(/[^\S\n]+/g, ' ')
    .replace(/\bU\.?S\.? (?:\$|[Dd]ollars?)|\$ ?US\b/g, 'US$')
    .replace(DATE_OR_TIME, '\n');
}

/** Undefined unless the marks group and divide the digits as some country does. Three digits after a lone mark are a group. */
function centsOf(written: string): Cents | undefined {
  if (written.length > LONGEST_NUMBER_CHARS) return undefined;

  const [, whole, fraction = ''] =
    groupedParts(written) ?? /^(0|[1-9]\d*)(?:[.,\ue000](\d+))?$/.exec(written) ?? [];
  if (whole === undefined || /[1-9]/.test(fraction.slice(2))) return undefined;
  return BigInt(whole.replace(/\D/g, '') + fraction.slice(0, 2).padEnd(2, '0'));
}

function groupedParts(written: string): [string, string, string?] | undefined {
  const [, whole, mark, point, fraction] =
    /^([1-9]\d{0,2}([.,' ])\d{3}(?:\2\d{3})*)(?:([.,\ue000])(\d+))?$/.exec(written) ??
    /^([1-9]\d?(?:,\d\d)+(,)\d{3})(?:(\.)(\d+))?$/.exec(written) ??
    [];
  return whole === undefined || point === mark ? undefined : [written, whole, fraction];
}

function amountAt(written: string, before: string, after: string): TextAmount | undefined {
  const isFraction = /(?<![\p{L}\d.])\.$/u.test(before) && /^\d+$/.test(written);
  const lead = isFraction ? before.slice(0, -1) : before;
  const cents = centsOf(isFraction ? `0.${written}` : written);
  if (cents === undefined) return undefined;
  const marks = [markBefore(lead), markAfter(after)] as const;
  const isJoinedBefore =
    !marks[0]?.isAttached && /([\p{Script=Latin}_#]|\d[/:-]|\p{Script=Latin}-)$/u.test(lead);
  const isJoinedAfter = !marks[1]?.isAttached && /^([\p{Script=Latin}_]| ?%|[/:-]\d)/u.test(after);
  if (isJoinedBefore || isJoinedAfter) return undefined;
  const currencies = currenciesBetween(...marks);
  return !currencies && isInDate(written, lead, after) ? undefined : { cents, currencies };
}

/** Every amount that a text states, each read whole and once. */
export function* amountsIn(source: string): Generator<TextAmount> {
  const text = regular(source);
  for (const { 0: written, index } of text.matchAll(NUMBER)) {
    const before = text.slice(Math.max(0, index - NEAR_CHARS), index);
    const after = text.slice(index + written.length, index + written.length + NEAR_CHARS);
    // In a row of CSV, commas that make no number part the cells.
    const isInRow = /\S,$/.test(before) || /^,[^\s-]/.test(after);
    const cells = isInRow && centsOf(written) === undefined ? written.split(',') : [written];
    for (const [nth, cell] of cells.entries()) {
      const amount = amountAt(cell, nth === 0 ? before : ',', nth === cells.length - 1 ? after : ',');
      if (amount) yield amount;
    }
  }
}
