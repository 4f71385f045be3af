import { DateTime } from 'luxon';
import { formatAmount, toCents } from '#money';
import { counted, money } from '#words';

export const centsAsMoney = (cents: bigint, currency: string): string =>
  money(formatAmount(cents, currency), currency);

/** A sum for each currency, since they cannot be added. */
export function totalOf(items: readonly { amount: string; currency: string }[]): string {
  const sums = new Map<string, bigint>();
  for (const { amount, currency } of items) sums.set(currency, (sums.get(currency) ?? 0n) + toCents(amount));
  return [...sums].map(([currency, cents]) => centsAsMoney(cents, currency)).join(' and ');
}

/** The first and last instant of a day in a zone. Undefined while the day is half typed, or if the zone is unknown. */
export function boundsOf(day: string, zone: string): { first: string; last: string } | undefined {
  const start = DateTime.fromFormat(day, 'yyyy-MM-dd', { zone });
  if (!start.isValid || start.toMillis() < 0) return undefined;
  return { first: start.toJSDate().toISOString(), last: start.endOf('day').toJSDate().toISOString() };
}

export const namesIn = (text: string): string[] =>
  text
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);

const DAY = { day: 'numeric', month: 'short', year: 'numeric' } as const;
const MINUTE = { ...DAY, hour: '2-digit', minute: '2-digit' } as const;
const TO_THE_MINUTE = new Intl.DateTimeFormat('en-GB', MINUTE);
const TO_THE_SECOND = new Intl.DateTimeFormat('en-GB', {
  ...MINUTE,
  second: '2-digit',
  timeZoneName: 'short',
});
const UTC_DAY = new Intl.DateTimeFormat('en-GB', { ...DAY, timeZone: 'UTC' });

export const LOCAL_ZONE: string = TO_THE_MINUTE.resolvedOptions().timeZone;

export const when = (instant: string): string => TO_THE_MINUTE.format(new Date(instant));
export const exactly = (instant: string): string => TO_THE_SECOND.format(new Date(instant));
export const utcDay = (instant: string): string => UTC_DAY.format(new Date(instant));

/** As a date field spells it, in the browser's zone. */
export function localDay(date: Date): string {
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Characters that would reorder or hide their neighbours are spelled out. Joiners stay, since scripts and emoji need them. */
export function revealed(text: string): string {
  return text.replace(
    /[\u200b\u202a-\u202e\u2060\u2066-\u2069\ufeff\u{e0000}-\u{e007f}]/gu,
    (character) => `[U+${character.codePointAt(0)?.toString(16).toUpperCase()}]`,
  );
}

const OPENING = { chars: 900, lines: 12 };

/** As much of a text as is shown before a person asks for all of it. */
export function openingOf(text: string): string {
  return text.slice(0, OPENING.chars).split('\n', OPENING.lines).join('\n');
}

const AROUND_CHARS = 120;

/** The opening, and then the passage around the first match of each pattern that the opening lacks. */
export function passagesOf(text: string, patterns: readonly RegExp[]): string[] {
  const passages = [openingOf(text)];
  let shownUpTo = passages[0]?.length ?? 0;
  const matches = patterns
    .map((pattern) => pattern.exec(text))
    .filter((match) => match !== null)
    .sort((a, b) => a.index - b.index);
  for (const { index, 0: found } of matches) {
    if (index + found.length <= shownUpTo) continue;
    shownUpTo = index + found.length + AROUND_CHARS;
    passages.push(text.slice(Math.max(0, index - AROUND_CHARS), shownUpTo).replace(/\s*\n\s*/g, ' '));
  }
  return passages;
}

/** A run of blank lines would push what follows out of sight, so it is named instead. */
export function withoutPadding(text: string): string {
  return text.replace(/\n\s*\n/g, (run) => {
    const blank = run.split('\n').length - 2;
    return blank > 3 ? `\n[${counted(blank, 'blank line')}]\n` : run;
  });
}

/** Rounded down to the largest unit. */
export function duration(from: string, to: string): string {
  const seconds = Math.floor((Date.parse(to) - Date.parse(from)) / 1_000);
  const units = Object.entries({ day: 86_400, hour: 3_600, minute: 60, second: 1 });
  const [unit, size] = units.find(([, each]) => seconds >= each) ?? [];
  return unit && size ? counted(Math.floor(seconds / size), unit) : 'Under a second';
}
