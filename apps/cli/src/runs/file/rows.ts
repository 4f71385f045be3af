import type { RunItemRequest } from '#contracts';
import type { Cents } from '#money';
import { quotedCell, type DecimalMark, type Line } from '#statements';
import { idFromName } from '../../payees/import/cells.js';
import { FOOTER } from '../../payees/import/rows.js';
import { centsIn, isFigure, withoutSigns } from './amounts.js';
import type { Field, Header } from './columns.js';
import { amountCellOf, itemIn, textIn } from './item.js';
import { isPlaceholder, labelOf, type Label } from './labels.js';

export interface Reading {
  readonly header: Header;
  readonly currency: string;
  readonly mark: DecimalMark | undefined;
  readonly defaultPayee: string | undefined;
  readonly listedPayees: ReadonlySet<string>;
}

export type Omission = 'hidden_row' | 'total' | 'zero' | 'no_payment';

/** When a row with a payee may yet be a total: if it is the sum of other rows, if it is the last, both, or anywhere below a payment. */
type Doubt = 'if_last_sum' | 'if_sum' | 'if_last_or_sum' | 'unless_first';

export type Row =
  | {
      readonly kind: 'item';
      readonly item: RunItemRequest;
      readonly party: string;
      readonly cents: Cents;
      readonly doubt: Doubt | undefined;
    }
  | {
      readonly kind: 'total';
      readonly party: string;
      readonly cents: Cents;
      readonly label: Exclude<Label, 'either'> | undefined;
    }
  | { readonly kind: 'left_out'; readonly reason: Omission }
  | { readonly kind: 'bad'; readonly problem: string };

/** The last payment before a row. */
interface Above {
  readonly party: string;
  readonly cells: readonly string[];
  /** How many payments there are so far, and the sum of their invoice numbers. A totals row may give either in that column. */
  readonly tallies: readonly [count: number, sum: number];
}

/** Whom a row names, and what in it speaks of a total. */
interface Subject {
  /** The cell of its payee, or of its capture where the file has no payees. */
  readonly party: string;
  readonly payee: string | undefined;
  readonly label: Label | undefined;
  /** Another cell names a total, and not as the payment above does. */
  readonly isMarked: boolean;
  /** Its payee is several words, below one that is an id. */
  readonly isUnlikeIds: boolean;
  /** An invoice or a capture of its own. */
  readonly document: string | undefined;
}

const bad = (problem: string): Row => ({ kind: 'bad', problem });

function subjectOf(line: Line, { header, defaultPayee }: Reading, above: Above | undefined): Subject {
  const text = (field: Field): string => {
    const cell = textIn(line, header, field);
    return isPlaceholder(cell) ? '' : cell;
  };
  const hasPayeeColumn = header.columns.has('payee') || header.columns.has('name');
  const party = hasPayeeColumn ? text('payee') || text('name') : text('captureId');
  const documents = hasPayeeColumn ? [text('invoice'), text('captureId')] : [text('invoice')];
  const label = labelOf(party, above);
  const isTally = (cell: string): boolean =>
    label !== 'either' &&
    label !== undefined &&
    above !== undefined &&
    above.tallies[0] > 1 &&
    above.tallies.includes(Number(cell));
  return {
    party,
    payee: party && (hasPayeeColumn ? text('payee') || idFromName(party) : defaultPayee),
    label,
    // Only these rows can be totals by another cell, and reading each cell of each row would be slow.
    isMarked:
      (party === '' || party === above?.party || /^\d+$/.test(party)) &&
      line.cells.some((cell, at) => {
        const label = cell === above?.cells[at] ? undefined : labelOf(cell.trim(), above);
        return label !== undefined && label !== 'either';
      }),
    isUnlikeIds: header.columns.has('payee') && /\s/.test(party) && /^\S+$/.test(above?.party ?? ''),
    document: documents.find((each) => /\d/.test(each) && labelOf(each) !== 'phrase' && !isTally(each)),
  };
}

/** A row without an amount is a remark only if it names no payee and no bill, and no amount has slipped into another column. */
function isRemark({ cells }: Line, { party, label, isMarked, document }: Subject): boolean {
  const filled = cells.map((cell) => cell.trim()).filter(Boolean);
  if (document) return filled.length === 1 && /\s/.test(document) && FOOTER.test(document);
  if (label === 'phrase' || label === 'word' || label === 'name') return true;
  if (party === '') return isMarked || !filled.some((cell) => /[.,]\d\d$/.test(cell) && isFigure(cell));
  return filled.length === 1 && FOOTER.test(party) && !/^\p{L}\S*$/u.test(party);
}

/** A row with an amount and no payee is a total if it says so, or if it says nothing else. */
function withoutPayee(
  { cells }: Line,
  { party, isMarked, document }: Subject,
  cents: Cents,
): Row | undefined {
  const hasWords = cells.some((cell) => /\p{L}/u.test(withoutSigns(cell)) && !isPlaceholder(cell.trim()));
  if (document || (hasWords && !isMarked)) return undefined;
  return { kind: 'total', party, cents, label: isMarked ? 'phrase' : undefined };
}

function doubtAbout(
  { label, isMarked, isUnlikeIds, document }: Subject,
  isListed: boolean,
): Doubt | undefined {
  if (label !== undefined && label !== 'either') return isListed ? 'if_sum' : 'if_last_or_sum';
  if (document) return undefined;
  if (label === 'either' && isUnlikeIds && !isListed) return 'unless_first';
  if (label === 'either') return isListed ? 'if_last_sum' : 'if_last_or_sum';
  return isMarked ? 'if_sum' : undefined;
}

function rowWithAmount(line: Line, reading: Reading, subject: Subject, cents: Cents): Row {
  const { party, payee, label, document } = subject;
  const amount = quotedCell(amountCellOf(line, reading.header).text);
  if (!payee)
    return (
      withoutPayee(line, subject, cents) ??
      bad(`the amount ${amount} has no payee. Give it one, or remove the row.`)
    );
  const isListed = reading.listedPayees.has(payee);
  if (label !== undefined && label !== 'either' && !isListed) {
    if (!document) return { kind: 'total', party, cents, label };
    if (label === 'phrase')
      return bad(
        `${quotedCell(party)} looks like a total, but has ${quotedCell(document)} as a payment would. Remove the row, or give it its payee.`,
      );
  }
  // Paying the other rows without it would pay too much.
  if (cents < 0n)
    return bad(
      `the amount ${amount} is negative. Take a credit off the row that it belongs to, and remove this one.`,
    );
  // Among rows with commas, ben;20,00 would be the payee "ben;20" with nothing to pay.
  if (cents === 0n && /[;\t|].*\d$/.test(party))
    return bad('its cells are parted by another mark than those of the header. Use one mark throughout.');
  if (cents === 0n) return { kind: 'left_out', reason: 'zero' };
  const item = itemIn(line, reading, payee, cents);
  return typeof item === 'string'
    ? bad(item)
    : { kind: 'item', item, party, cents, doubt: doubtAbout(subject, isListed) };
}

function readRow(line: Line, reading: Reading, above: Above | undefined): Row {
  const { header, currency, mark } = reading;
  if (line.hidden) return { kind: 'left_out', reason: 'hidden_row' };
  const amount = amountCellOf(line, header);
  const subject = subjectOf(line, reading, above);
  const isHeader = [...header.columns.values()].every(
    (at) => line.cells[at]?.replace(/\s+/g, ' ').trim() === header.headings[at],
  );
  if (isHeader || (amount.text === '' && isRemark(line, subject)))
    return { kind: 'left_out', reason: 'no_payment' };
  if (!line.numeric && line.cells.slice(header.headings.length).some((cell) => cell.trim() !== ''))
    return bad(
      'it has more cells than the header. Put a value with a comma in quotes, and give each column a heading.',
    );
  if (amount.text === '') {
    const first = line.cells.find((cell) => cell.trim() !== '') ?? '';
    return bad(`${quotedCell(first.trim())} has no amount. Give it one, or remove the row.`);
  }
  const cents = centsIn(amount.text, currency, amount.isNumeric ? '.' : mark);
  return typeof cents === 'string'
    ? bad(`the amount ${quotedCell(amount.text)} ${cents}.`)
    : rowWithAmount(line, reading, subject, cents);
}

/** What each filled row below the header is, before any sum is checked. */
export function readRows(lines: readonly Line[], reading: Reading): Row[] {
  let above: Above | undefined;
  return lines.map((line) => {
    const row = readRow(line, reading, above);
    if (row.kind !== 'item') return row;
    const [count, sum] = above?.tallies ?? [0, 0];
    above = {
      party: row.party,
      cells: line.cells,
      tallies: [count + 1, sum + Number(row.item.invoice ?? 0)],
    };
    return row;
  });
}
