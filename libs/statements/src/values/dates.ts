import type { DateOrder } from '../statement.js';
import { dictionary, keyOf } from '../words.js';

export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;

/** A day as its midnight in UTC, under each order in which it exists. */
export interface WrittenDay extends Readonly<Record<DateOrder, number | undefined>> {
  /** `fixed` has the year first or names its month, so that the order plays no part. */
  readonly form: 'fixed' | 'dotted' | 'open';
}

const MONTHS = dictionary({
  1: 'jan|january|januar|janv|janvier|ene|enero|gen|gennaio|janeiro|januari|sty|stycznia',
  2: 'feb|february|februar|févr|février|febrero|febbraio|fev|fevereiro|februari|lut|lutego',
  3: 'mar|march|mrz|märz|mars|marzo|março|mrt|maart|marca',
  4: 'apr|april|avr|avril|abr|abril|aprile|kwi|kwietnia',
  5: 'may|mai|mayo|mag|maggio|maio|mei|maj|maja',
  6: 'jun|june|juni|juin|junio|giu|giugno|junho|cze|czerwca',
  7: 'jul|july|juli|juil|juillet|julio|lug|luglio|julho|lip|lipca',
  8: 'aug|august|août|ago|agosto|augustus|sie|sierpnia',
  9: 'sep|sept|september|septembre|septiembre|set|settembre|setembro|wrz|września',
  10: 'oct|october|okt|oktober|octobre|octubre|ott|ottobre|out|outubro|paź|października',
  11: 'nov|november|novembre|noviembre|novembro|lis|listopada',
  12: 'dec|december|dez|dezember|décembre|dic|diciembre|dicembre|dezembro|gru|grudnia',
});

/** PayPal has no records from before this year. */
const FIRST_YEAR = 1998;

function midnight(year = '', month = '', day = ''): number | undefined {
  const fullYear = Number(year) + (year.length === 2 ? 2000 : 0);
  const date = new Date(Date.UTC(fullYear, Number(month) - 1, Number(day)));
  const exists = date.getUTCMonth() === Number(month) - 1 && date.getUTCDate() === Number(day);
  return exists && fullYear >= FIRST_YEAR && fullYear < 2200 ? date.getTime() : undefined;
}

function fixedDay(text: string): number | undefined {
  const iso = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?$/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(text);
  if (iso) return midnight(iso[1], iso[2], iso[3]);
  const { year, month, day } =
    (
      /^(?<day>\d\d?)[-/. ]+(?<month>\p{L}+)[-/., ]+(?<year>\d{4}|\d\d)$/u.exec(text) ??
      /^(?<month>\p{L}+)[. ]+(?<day>\d\d?)[, ]+(?<year>\d{4})$/u.exec(text)
    )?.groups ?? {};
  return midnight(year, MONTHS.get(keyOf(month ?? '')), day);
}

export function readDay(text: string): WrittenDay {
  const [, first, mark, second, year] = /^(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)$/.exec(text) ?? [];
  if (mark)
    return {
      form: mark === '.' ? 'dotted' : 'open',
      dmy: midnight(year, second, first),
      mdy: midnight(year, first, second),
    };
  const day = fixedDay(text);
  return { form: 'fixed', dmy: day, mdy: day };
}

/** Milliseconds since midnight. */
export function readTime(written: string): number | undefined {
  // Chinese puts the half of the day first.
  const text = written.replace(/^上午 ?(.+)/, '$1 AM').replace(/^下午 ?(.+)/, '$1 PM');
  const match = /^(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?:\s*([ap])\.?\s?m\.?)?$/i.exec(text);
  if (!match) return undefined;
  const [hour, minute, second] = [Number(match[1]), Number(match[2]), Number(match[3] ?? 0)];
  const half = match[4]?.toLowerCase();
  if (hour > (half ? 12 : 23) || minute > 59 || second > 59) return undefined;
  return (((half ? (hour % 12) + (half === 'p' ? 12 : 0) : hour) * 60 + minute) * 60 + second) * 1_000;
}

export interface Stamp {
  readonly day: string;
  readonly time: string;
  readonly zone: string;
}

const STAMP = /^(.*?)(?:T|,? +)(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[AP]M)?) *(.*)$/i;

/** A date cell can also hold the time and the zone, as in `2026/01/06 00:00:30 -0800`. */
export function splitStamp(text: string): Stamp {
  const [, day = text, time = '', zone = ''] =
    (text.length <= 64 && text.includes(':') && STAMP.exec(text)) || [];
  return { day, time, zone };
}
