import type { Cents } from '#money';
import { DATE_OR_TIME } from './dates.js';
import { POINT } from './markers.js';

export const NUMBER = /\d{1,3}(?: \d{3})+(?:[.,\ue000]\d+)?(?![.,']?\d)|\d+(?:[.,'\ue000]\d+)*/g;
const LONGEST_NUMBER_CHARS = 40;
const MYRIADS: Readonly<Record<string, bigint>> = { 億: 10n ** 8n, 万: 10n ** 4n, 千: 10n ** 3n };
/** These codes are also words, but hardly between a number and the end of its line. */
const WORD_THAT_IS_A_CODE = /(?<=\d ?)(?:AMD|BAM|COP|DOP|GEL|MAD|PEN|TRY|X[AOP]F|XCD)(?= ?$)/gm;
const WEB_ADDRESS = /\bhttps?:\/\/[^\s"',;)]+/g;
const IN_MYRIADS = /(?<![\d.,])(?:\d[\d,]{0,6}(?:\.\d{1,4})?[億万千]){1,4}(?:\d,?\d{3}|\d{1,3})?(?!\d)/g;

/** Two elements side by side are two numbers. Digits that one tag parts may be one number or two, so neither counts. */
function withoutMarkup(text: string): string {
  if (!/[\ue000-\ue002]/.test(text)) return text;
  return text
    .replace(/[\ue001\ue002]+/g, (tags) => (tags.includes('\ue002\ue001') ? '\ue002' : '\ue001'))
    .replace(/(?<=\d)(?<![.,]\d\d?)[.,]?[\ue001\ue002]?[.,]?\ue000/g, POINT)
    .replace(/(?<!\d)\ue000/g, `\n${POINT}`)
    .replace(/(?<=\d)[\ue001\ue002]?([.,'])[\ue001\ue002]?(?=\d)/g, '$1')
    .replace(/(\p{Sc}[ \ue001\ue002]{0,2}\d{1,9})[\ue001\ue002](?=\d\d(?![.,]?\d))/gu, `$1${POINT}`)
    .replace(/(?<=\d)(?<![.,]\d\d)\ue001(?=\d)/g, '_')
    .replace(/(?<=\d)[\ue001\ue002](?=\d)/g, '\n')
    .replace(/(?<=\p{L})[\ue001\ue002](?=[\p{L}\d-])|(?<=\d)[\ue001\ue002](?=\p{L})/gu, ' ')
    .replace(/[\ue001\ue002]/g, '');
}

function withRaisedCents(text: string): string {
  return text
    .replace(
      /(?<=\d)(?<![.,]\d\d?)[.,]?([\u2070\u00b9\u00b2\u00b3\u2074-\u2079]{2})(?![\u2070\u00b9\u00b2\u00b3\u2074-\u2079])/g,
      `${POINT}$1`,
    )
    .replace(
      /(?<!\ue000.?)[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]|\p{No}(?<![\u2070\u00b9\u00b2\u00b3\u2074-\u2079])/gu,
      ' ',
    );
}

function sumOfMyriads(written: string): string {
  let [total, pending] = [0n, 0n];
  for (const [, whole = '', fraction = '', unit = ''] of written
    .replaceAll(',', '')
    .matchAll(/(\d+)(?:\.(\d+))?(.?)/g)) {
    const value = (BigInt(whole + fraction) * (MYRIADS[unit] ?? 1n)) / 10n ** BigInt(fraction.length);
    if (unit === '千' || unit === '') pending += value;
    else [total, pending] = [total + pending * (MYRIADS[unit] ?? 1n) + value, 0n];
  }
  return String(total + pending);
}

/** A tab, a bar or a wide gap ends a cell. A dash that has a cell to itself is no sign, and one that begins a cell is. */
function withCellsParted(text: string): string {
  return text
    .replace(/_{2,}|\*\*/g, ' ')
    .replace(/(?:[^\S\n]|\|){2,}|[\t|]/g, '\t')
    .replace(/\t\p{Pd}(?=[\t\n]|$)/gu, '\n')
    .replace(/(?<=\S)\t\p{Pd} (?=\p{Sc}? ?\d)/gu, '\t\u2212')
    .replace(/(?<=\d)\t(?=[\d(\u2212-])|\t(?=\()|(?<=\d[-\u2212])\t/g, '\n')
    .replace(/[^\S\n]/g, ' ')
    .replace(/(?<=\d)"?[,;]"?([A-Z]{3})"?(?:[,;]"?|$)/gm, ' $1 ');
}

/** One way to write each number, so that "12€50", "19⁹⁹" and "1万2000" are not read in pieces, nor two columns or a date and a price as one. */
export function withRegularNumbers(text: string): string {
  const joined = withRaisedCents(withoutMarkup(text))
    .replace(/(?<= )(?:-[\u00a0\u202f]|\.\/\. ?)(?=\d)/g, '\u2212')
    .normalize('NFKC')
    .replace(/(?<=\d)(?<![.,]\d\d?)([€$£])(\d\d)(?![.,]?\d)/g, `${POINT}$2$1`)
    .replace(/(?<=\d)(?<![.,]\d\d?)(?:\u00b7(?=\d\d(?![.,]?\d))|:(?=\d\d ?(?:kr|SEK)\b))/g, POINT)
    .replace(/(?<=\b(?:kr|SEK) ?\d[\d ]{0,12}):(?=\d\d(?![.,:]?\d))/g, POINT)
    .replace(IN_MYRIADS, sumOfMyriads);
  return withCellsParted(joined)
    .replace(/\bU\.?S\.? (?:\$|[Dd]ollars?)|\$ ?US\b/g, 'US$')
    .replace(/(?<!\d ?)\b(USD|CAD|AUD|NZD|SGD|HKD|TWD|MXN) \$/g, '$1$$')
    .replace(WEB_ADDRESS, ' ')
    .replace(WORD_THAT_IS_A_CODE, '¤')
    .replace(DATE_OR_TIME, ' ; ');
}

/** Undefined unless the marks group and divide the digits as some country does. Three digits after a lone mark are a group. */
export function centsOf(written: string): Cents | undefined {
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
