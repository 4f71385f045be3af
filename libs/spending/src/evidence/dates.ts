export const DATE_OR_TIME = new RegExp(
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

export function isInDate(digits: string, before: string, after: string): boolean {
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
