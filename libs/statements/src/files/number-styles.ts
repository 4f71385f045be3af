import { format } from 'numfmt';
import { STATEMENT_LIMITS, tooLarge } from '../limits.js';
import { readXml } from './xml.js';
import type { Member } from './zip.js';

/** Turns the number that a cell stores into text. */
export type NumberStyle = (value: number) => string;

const BUILT_IN_DATE_FORMAT = /^(1[4-9]|2[0-27-9]|3[0-6]|4[5-7]|5[0-8])$/;
const BUILT_IN_PERCENT_FORMAT = /^(9|10|6[78])$/;
/** Excel's limit. */
const FORMAT_CHARACTERS = 255;
/** Each cell costs as much as its format is long, and no id has a longer one. */
const PADDING_CHARACTERS = 64;
const LITERALS = /"[^"]*"|\[[^[\]]*\]|[\\_*]./g;
const DAY_SECONDS = 86_400;
const LAST_DAY = 2_958_465;

function spellDate(days: number, epochMs: number): string {
  const iso = new Date(epochMs + Math.round(days * DAY_SECONDS) * 1_000).toISOString();
  if (days < 1) return iso.slice(11, 19);
  return Number.isInteger(days) ? iso.slice(0, 10) : iso.slice(0, 19);
}

/** A workbook stores 49.37 as 49.369999999999997. This gives back the digits that were typed; no sum is made here. */
export function plainNumber(value: number): string {
  // Only 15 digits are kept, so a longer id is damaged, and must look it.
  if (Math.abs(value) >= 1e15) return value.toExponential().toUpperCase();
  const text = String(Number(Number(value.toPrecision(15)).toFixed(7)));
  // A number's point is never a thousands mark.
  return /\.\d{3}$/.test(text) ? `${text}0` : text;
}

/** It spells the stored number too, and is a function of its own so that a sheet can tell such cells. */
export const percentStyle: NumberStyle = (value) => plainNumber(value);

const dateStyle =
  (epochMs: number): NumberStyle =>
  (value) =>
    value >= 0 && value <= LAST_DAY ? spellDate(value, epochMs) : plainNumber(value);

/** An id such as 00206 is stored as 206. Only a whole number is shown so, as the format would round an amount. */
const paddedStyle =
  (code: string): NumberStyle =>
  (value) =>
    Number.isInteger(value) && value >= 0 && value < 1e15
      ? format(code, value, { nbsp: false, throws: false }).trim()
      : plainNumber(value);

function styleOf(code: string, date: NumberStyle): NumberStyle {
  const marks = code.replace(LITERALS, '');
  if (/[dmyhs]/i.test(marks)) return date;
  if (code.replace(/\[[^[\]]*\]|[_*]./g, '').includes('%')) return percentStyle;
  const [positive = ''] = marks.split(';');
  const isPadded = code.length <= PADDING_CHARACTERS && /0.*0/.test(positive) && !/[.,/e]/i.test(positive);
  return isPadded ? paddedStyle(code) : plainNumber;
}

function builtInStyle(id: string, date: NumberStyle): NumberStyle {
  if (BUILT_IN_DATE_FORMAT.test(id)) return date;
  return BUILT_IN_PERCENT_FORMAT.test(id) ? percentStyle : plainNumber;
}

/** By the number of a cell's style. `epochMs` is the day that is numbered 0. */
export async function numberStyles(part: Member | undefined, epochMs: number): Promise<NumberStyle[]> {
  const date = dateStyle(epochMs);
  const formats = new Map<string, NumberStyle>();
  const styles: NumberStyle[] = [];
  let isInCellStyles = false;
  await readXml(part, {
    open(element, { numFmtId = '', formatCode = '' }) {
      if (element === 'cellXfs') isInCellStyles = true;
      if (element === 'numFmt' && !formats.has(numFmtId))
        formats.set(numFmtId, styleOf(formatCode.slice(0, FORMAT_CHARACTERS), date));
      if (formats.size > STATEMENT_LIMITS.numberFormats)
        throw tooLarge(
          `The workbook has more than the limit of ${STATEMENT_LIMITS.numberFormats} number formats.`,
        );
      if (element === 'xf' && isInCellStyles)
        styles.push(formats.get(numFmtId) ?? builtInStyle(numFmtId, date));
    },
    close(element) {
      if (element === 'cellXfs') isInCellStyles = false;
    },
  });
  return styles;
}
