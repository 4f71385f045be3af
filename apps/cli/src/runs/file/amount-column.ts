import { keyOf, quotedCell, type Line } from '#statements';
import { centsIn, isCurrencySign, isFigure, markShownBy, withoutSigns } from './amounts.js';
import type { PaymentTable } from './table.js';

export type Problem = readonly [line: number, text: string];

const UNITS =
  `cents?|cts?|centimes?|centimos?|centavos?|centesimi|centen|eurocents?|pence|pennies|rappen|grosz\\p{L}*|øre|minor|subunits?|smallest|micros?
  thousands?|tausend\\p{L}*|tsd|milliers?|miles|milhares|migliaia|duizend\\p{L}*|tys|hundreds|lakhs?|crores?|millions?|millionen|millones|mio|mln|bn
  percent|percentage|pct|prozent|hours|hrs|stunden`.replace(/\s+/g, '|');
const UNIT = new RegExp(`^(?:${UNITS}|[kmcp]|mn|mm|000s?|x?1000?s?)$`, 'u');
const JOINED_UNIT = /(?:cents?|minor(?:units?)?|thousands)$|[千万萬]|(?:^|\D)000s?$/;
const UNIT_IN_TITLE = new RegExp(
  `(?:^|\\P{L})(?:in|en|em) (?:\\p{Sc} ?|\\p{L}{3} )?(?:${UNITS.replace(/\|(?:miles|hours|hrs|stunden)/g, '')}|['’]?000s?|[kt]eur|[kt]usd)(?!\\p{L})`,
  'iu',
);
/** A column of what is left to pay. */
const OWED =
  /outstanding|owed|owing|due|balance|remain|unpaid|payable|topay|^open|^left|netpay|payout|offen|^rest|ausstehend|zuzahlen|zahlbetrag|auszahlung|solde|saldo|apayer|apagar|pendiente|residuo|tebetalen|dozapłaty|残高|余额/;
/** A column of what has been paid, or is taken off. */
const SETTLED =
  /paid|received|settled|deposit|advance|credit(?!card|or|limit)|deduct|withh[eo]ld|discount|refunded|bezahlt|gezahlt|anzahlung|abzug|paye$|regle$|acompte|pagado|pagato|pago$|betaald|zapłacon/;
const NO_MONEY = /(?<!to )date|datum|days?\b|hours|terms|\b(?:id|no|nr|number|on|at|by|to)\W*$/i;

/** Such as "Amount (cents)", "amountMinor" or "Betrag in TEUR". */
function namesUnit(heading: string): boolean {
  const words = heading.replace(/(?<=\p{Ll})(?=\p{Lu}\p{Ll})/gu, ' ').match(/[\p{L}\p{N}\p{Sc}]+/gu) ?? [];
  const isScaled = (word: string): boolean =>
    !isCurrencySign(word) &&
    (UNIT.test(keyOf(word)) ||
      (/^[kmt]/i.test(word) && isCurrencySign(word.slice(1))) ||
      (/[km]$/i.test(word) && isCurrencySign(word.slice(0, -1))));
  // "Amount less 2%" is money.
  return /(?<!\d ?)%|¢/.test(heading) || JOINED_UNIT.test(keyOf(heading)) || words.some(isScaled);
}

/** Accounting formats show zero as a dash. */
const isMoney = (cell = ''): boolean => isFigure(cell) || cell.trim() === '-';

/** The columns whose figures say that something else is owed. A "Due" of dates, or a "Paid" of nothing, says no such thing. */
function rivalsOf(
  { header: { headings, columns } }: PaymentTable,
  at: number,
  rows: readonly Line[],
  currency: string,
): string[] {
  const read = new Set(columns.values());
  const valueOf = (cell = ''): unknown => centsIn(cell.trim(), currency, markShownBy(cell));
  const nameOf = (heading = ''): string => keyOf(withoutSigns(heading));
  return headings.filter((heading, place) => {
    const name = nameOf(heading);
    if (read.has(place) || NO_MONEY.test(withoutSigns(heading).replace(/ in\W*$/, ''))) return false;
    const holds = (isTelling: (cell: string, amount?: string) => boolean): boolean =>
      rows.some(({ cells }) => isMoney(cells[place]) && isTelling(cells[place] ?? '', cells[at]));
    if (OWED.test(name)) return holds((cell, amount) => valueOf(cell) !== valueOf(amount));
    return SETTLED.test(name) && !OWED.test(nameOf(headings[at])) && holds((cell) => /[1-9]/.test(cell));
  });
}

/** Why the column that was found by its heading may not hold what is to be paid. */
export function amountColumnProblems(table: PaymentTable, currency: string): Problem[] {
  const { header, head } = table;
  const at = header.columns.get('amount') ?? -1;
  const heading = header.headings[at] ?? '';
  const rows = table.rows.filter(({ hidden }) => !hidden);
  const flag = (each: string): string => `--column amount=${JSON.stringify(each)}`;
  const orChoose = `To pay its figures as ${currency} all the same, give ${flag(heading)}.`;
  const problems: Problem[] = [];
  const title = head.slice(0, -1).find(({ cells }) => cells.some((cell) => UNIT_IN_TITLE.test(cell)));
  const inUnits = `says that the amounts are in another unit than ${currency}. Write them in ${currency} under the heading "Amount". ${orChoose}`;
  if (namesUnit(heading)) problems.push([header.line, `the heading ${quotedCell(heading)} ${inUnits}`]);
  else if (title) problems.push([title.number, `the title ${inUnits}`]);
  if (head.at(-1)?.hiddenCells?.includes(at))
    problems.push([
      header.line,
      `the column ${quotedCell(heading)} is hidden. Show it, or choose another with --column amount=HEADING. ${orChoose}`,
    ]);
  const rivals = rivalsOf(table, at, rows, currency);
  if (rivals.length > 0) {
    const choices = [...rivals.filter((each) => OWED.test(keyOf(each))), heading];
    problems.push([
      header.line,
      `beside ${rivals.map(quotedCell).join(' and ')}, ${quotedCell(heading)} may not be what is left to pay. Choose the column to pay, with ${choices.map(flag).join(' or ')}.`,
    ]);
  }
  for (const { number, percentages } of rows)
    if (percentages?.includes(at))
      problems.push([
        number,
        `the amount is shown as a percentage. Enter it as money, or choose another column with --column amount=HEADING. ${orChoose}`,
      ]);
  return problems;
}
