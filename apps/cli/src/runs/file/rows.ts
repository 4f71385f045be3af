import { parseWith, RunItemRequest } from '#contracts';
import { formatAmount, type Cents } from '#money';
import { readInvoiceNumber } from '#spending';
import { quotedCell, type DecimalMark, type Line } from '#statements';
import { idFromName, isRoundedNumber, unguarded } from '../../payees/import/cells.js';
import { FOOTER, FORMULA_ERROR } from '../../payees/import/rows.js';
import { centsIn, standsFor, withoutSigns } from './amounts.js';
import type { Field, Header } from './columns.js';

export interface Reading {
  readonly header: Header;
  readonly currency: string;
  readonly mark: DecimalMark | undefined;
  readonly defaultPayee: string | undefined;
}

export type Omission = 'hidden_row' | 'total' | 'zero' | 'no_payment';

export type Row =
  /** `mayBeTotal` is for a payee such as "Ann Total", which is how Excel labels a subtotal. */
  | {
      readonly kind: 'item';
      readonly item: RunItemRequest;
      readonly cents: Cents;
      readonly mayBeTotal: boolean;
    }
  | { readonly kind: 'total'; readonly cents: Cents; readonly isLabelled: boolean }
  | { readonly kind: 'left_out'; readonly reason: Omission }
  | { readonly kind: 'bad'; readonly problem: string };

const TOTAL_WORDS =
  '(?:grand |sub[ -]?|sous-)?totals?|sum|(?:gesamt|zwischen|end)?summe|gesamt(?:betrag|ergebnis)?|ergebnis|insgesamt|totale|(?:sub|eind)?totaal|suma|somme|soma|razem|合計|小計|总计|合计|總計';
const TOTAL = new RegExp(
  `^(?:${TOTAL_WORDS})(?: (?:amount|due|to pay|général|general|geral|for .*))?(?:[\\s:(]\\P{L}*(?:(?:rows|items|payments)\\)?)?)?$`,
  'iu',
);
const WITH_TOTAL = new RegExp(`^(?:${TOTAL_WORDS})[\\s:]|\\s(?:${TOTAL_WORDS}):?$`, 'iu');

/** A Japanese or Chinese keyboard types wide digits. NFKC would also make 1999 of 19⁹⁹. */
const narrowed = (text: string): string => text.replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'));

const bad = (problem: string): Row => ({ kind: 'bad', problem });

export const amountCellOf = (
  { cells, numeric }: Line,
  { columns }: Header,
): { text: string; isNumeric: boolean } => {
  const at = columns.get('amount') ?? -1;
  return { text: narrowed(unguarded(cells[at])), isNumeric: numeric?.includes(at) ?? false };
};

function textIn({ cells, numeric }: Line, { columns }: Header, field: Field): string {
  const at = columns.get(field) ?? -1;
  const text = unguarded(cells[at]);
  // A sheet's 2027.001 is given a fourth decimal, so that no amount is misread.
  return numeric?.includes(at) ? text.replace(/(?<=\.\d{3})0$/, '') : text;
}

/** An unquoted 1,234.50 becomes two cells, of which the first is a valid amount. */
function isSplit({ cells, numeric }: Line, { headings, columns }: Header): boolean {
  if (numeric || cells.length <= headings.length) return false;
  const at = columns.get('amount') ?? -1;
  const isCut =
    /^\D*[\d.]+$/.test(cells[at] ?? '') &&
    !/\.\d\d$/.test(cells[at] ?? '') &&
    /^\d{1,3}(?:\.\d+)?\D{0,4}$/.test(cells[at + 1] ?? '');
  return isCut || cells.slice(headings.length).some((cell) => cell.trim() !== '');
}

function metadataIn(line: Line, header: Header): unknown {
  const pairs = [...header.columns.keys()]
    .filter((field) => field.startsWith('metadata.'))
    .map((field) => [field.slice('metadata.'.length), textIn(line, header, field)])
    .filter(([, value]) => value !== '');
  const json = textIn(line, header, 'metadata');
  if (json === '') return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  try {
    return json.startsWith('{') ? { ...(JSON.parse(json) as object), ...Object.fromEntries(pairs) } : null;
  } catch {
    return null;
  }
}

function itemIn(
  line: Line,
  { header, currency }: Reading,
  payee: string,
  cents: Cents,
): RunItemRequest | string {
  const text = (field: Field): string | undefined => textIn(line, header, field) || undefined;
  const [invoice, captureId, stated, memo] = [
    text('invoice'),
    text('captureId'),
    text('currency'),
    text('memo')?.replace(/\s+/g, ' '),
  ];
  if (stated && !standsFor(narrowed(stated), currency))
    return `its currency is ${quotedCell(stated)}, and the run's is ${currency}. Put this row in another run.`;
  const failed = [text('name'), payee, invoice, captureId, memo].find(
    (each) => each && FORMULA_ERROR.test(each),
  );
  if (failed) return `it holds the spreadsheet's error ${failed}. Fix the formula.`;
  const rounded = [payee, invoice, captureId].find((each) => each && isRoundedNumber(each));
  if (rounded)
    return `${rounded} is a number that a spreadsheet has rounded. Format the column as text, and enter it again.`;
  if (invoice && !readInvoiceNumber(invoice))
    return `invoice ${quotedCell(invoice)} is not the number of an invoice. Leave the cell empty if there is none.`;
  const metadata = metadataIn(line, header);
  if (metadata === null)
    return 'its metadata is not a JSON object. To keep the column under one key, give --column metadata.KEY=HEADING.';
  const parsed = parseWith(RunItemRequest, {
    line: line.number,
    payee,
    amount: formatAmount(cents, currency),
    ...(invoice && { invoice }),
    ...(memo && { memo }),
    ...(captureId && { captureId }),
    ...(metadata !== undefined && { metadata }),
  });
  return parsed.ok
    ? parsed.value
    : parsed.errors.map(({ field, message }) => `${field} ${message}.`).join(' ');
}

/** What a filled row below the header is. */
export function readRow(line: Line, reading: Reading): Row {
  const { header, currency, mark, defaultPayee } = reading;
  if (line.hidden) return { kind: 'left_out', reason: 'hidden_row' };
  const text = (field: Field): string => textIn(line, header, field);
  const amount = amountCellOf(line, header);
  const party = text('payee') || text('name');
  const filled = line.cells.map((cell) => cell.trim()).filter(Boolean);
  const isLabelled = [party, text('invoice'), text('memo'), text('captureId'), filled[0] ?? ''].some(
    (cell) => cell !== '' && TOTAL.test(withoutSigns(cell).trim()),
  );
  const isHeader = [...header.columns.values()].every(
    (at) => line.cells[at]?.replace(/\s+/g, ' ').trim() === header.headings[at],
  );
  const isRemark =
    amount.text === '' &&
    (isLabelled ||
      party + text('captureId') + text('invoice') === '' ||
      (filled.length === 1 && FOOTER.test(filled[0] ?? '')));
  if (isHeader || isRemark) return { kind: 'left_out', reason: 'no_payment' };
  if (isSplit(line, header))
    return bad(
      'it has more cells than the header. Put a value with a comma in quotes, and give each column a heading.',
    );
  if (amount.text === '')
    return bad(`${quotedCell(filled[0] ?? '')} has no amount. Give it one, or remove the row.`);
  const cents = centsIn(amount.text, currency, amount.isNumeric ? '.' : mark);
  if (typeof cents === 'string') return bad(`the amount ${quotedCell(amount.text)} ${cents}.`);
  const hasPayeeColumn = header.columns.has('payee') || header.columns.has('name');
  const payee = hasPayeeColumn
    ? text('payee') || idFromName(text('name'))
    : text('captureId') && defaultPayee;
  if (isLabelled || !payee) return { kind: 'total', cents, isLabelled };
  // Paying the other rows without it would pay too much.
  if (cents < 0n)
    return bad(
      `the amount ${quotedCell(amount.text)} is negative. Take a credit off the row that it belongs to, and remove this one.`,
    );
  if (cents === 0n) return { kind: 'left_out', reason: 'zero' };
  const item = itemIn(line, reading, payee, cents);
  return typeof item === 'string'
    ? bad(item)
    : { kind: 'item', item, cents, mayBeTotal: WITH_TOTAL.test(party) && !item.invoice };
}
