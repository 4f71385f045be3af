import { keyOf } from '#statements';
import { withoutSigns } from './amounts.js';

/** How surely a cell names a total, from the surest down. */
export type Label =
  /** Nobody is called "Subtotal" or "Total March 2027". */
  | 'phrase'
  /** "Total" alone, which a firm can be called. */
  | 'word'
  /** One word that is spelled as a name or an id might be: "Sum", or "total". */
  | 'name'
  /** As likely a payee: "soma", or "Total Fitness". */
  | 'either';

const TOTAL =
  /^(?:(?:grand|sub|sous)?(?:totals?|totale|totales|totaux|totais)|(?:sub|eind)?totaal|\p{L}*summe|gesamt(?:betrag|ergebnis|kosten|wert)?|ergebnis|insgesamt|sum|suma|somme|somma|soma|razem|ogołem|łacznie|[\d年月分総]*(?:合計|小計|総計|总计|合计|小计|總計)(?:金?[額额])?)$/u;
const ALSO_A_NAME = /^(?:sum|suma|somme|somma|soma|razem)$/;
const GIVEN_NAME = /^(?:s[ou]ma|sum)$/;
const PART = /^(?:grand|sub|sous|zwischen)/;
const COUNTED = 'rows?|lines?|items?|payments?|payouts?|payees?|invoices?|refunds?|records?|people';
const COUNT = new RegExp(`^\\(?\\d+ (?:${COUNTED})\\)?$`, 'i');
const FILLER = new RegExp(
  `^(?:\\d+|[qhw]\\d+|(?:fy|kw)\\d*|${COUNTED}|grand|sub|sous|amounts?|due|to|be|pay|payable|paid|owed|net|gross|all|overall|final|of|for|in|the|this|month|monthly|week|quarter|year|period|page|run|batch|payroll|general|geral|generale|a|payer|pagar|de|du|fur|betrag|netto|brutto|ttc|ht)$`,
);
const LOCALES = ['en', 'de', 'fr', 'es', 'it', 'pt', 'nl', 'pl'];
const LONGEST_CHARS = 80;

let months: ReadonlySet<string> | undefined;
function isMonth(word: string): boolean {
  months ??= new Set(
    LOCALES.flatMap((locale) => {
      const calendar = new Intl.DateTimeFormat(locale, { month: 'long', timeZone: 'UTC' });
      const names = Array.from({ length: 12 }, (_, month) => keyOf(calendar.format(Date.UTC(2027, month))));
      return names.flatMap((name) => [name, name.slice(0, 3), name.slice(0, 4)]);
    }),
  );
  return months.has(word);
}

const wordsIn = (cell: string): string[] =>
  (withoutSigns(cell).match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).map(keyOf);

/** Such as "3 payments", or a dash: what a totals row has where the others have a payee or an invoice. */
export const isPlaceholder = (cell: string): boolean => COUNT.test(cell) || /^[-–—=*_\s]*$/.test(cell);

/** `above` is the payment before it, since a spreadsheet calls the subtotal of Ann's rows "Ann Total". */
export function labelOf(
  cell: string,
  above?: { readonly party: string; readonly cells: readonly string[] },
): Label | undefined {
  const words = cell.length > LONGEST_CHARS ? [] : wordsIn(cell);
  const total = words.find((word) => TOTAL.test(word));
  if (total === undefined) return undefined;
  const isToken = /^[\p{L}\p{M}\p{N}][\p{L}\p{M}\p{N}_.@-]*$/u.test(cell);
  const isLowerCase = /\p{Ll}/u.test(cell) && !/\p{Lu}/u.test(cell);
  const rest = words.filter((word) => !TOTAL.test(word));
  if (isToken && words.length === 1) {
    if (PART.test(total)) return 'phrase';
    if (!ALSO_A_NAME.test(total)) return isLowerCase ? 'name' : 'word';
    const isAmongNames = GIVEN_NAME.test(total) && (!above || /\p{Lu}/u.test(above.party));
    return isLowerCase || isAmongNames ? 'either' : 'name';
  }
  const isPlain = rest.every((word) => FILLER.test(word) || isMonth(word));
  // An id such as total-fitness.
  if (isToken) return isPlain ? (PART.test(words[0] ?? '') ? 'phrase' : 'either') : undefined;
  // "Jan Soma" and "May Sum" are people.
  if (rest.length > 0 && words.every((word) => !TOTAL.test(word) || ALSO_A_NAME.test(word)))
    return /[\d:]/.test(cell) && isPlain ? 'name' : 'either';
  const group = rest.filter((word, nth) => nth > 0 || word !== 'for').join('');
  const namesGroup = above?.cells.some((each) => wordsIn(each).join('') === group);
  return isPlain || namesGroup || PART.test(total) ? 'phrase' : 'either';
}
