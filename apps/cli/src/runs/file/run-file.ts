import { LIMITS, type RunItemRequest } from '#contracts';
import { quotedCell, type DecimalMark, type Line } from '#statements';
import { UsageError } from '../../failure.js';
import { strayQuoteIn } from '../../payees/import/quotes.js';
import { amountColumnProblems, type Problem } from './amount-column.js';
import { isFigure, markShownBy, signsIn, standsFor } from './amounts.js';
import { readChoices } from './columns.js';
import { amountCellOf } from './item.js';
import { readRows, type Omission, type Reading, type Row } from './rows.js';
import { splitAmountsIn } from './split-amounts.js';
import { findPaymentTable, tooManyItems, type PaymentTable } from './table.js';
import { settleTotals } from './totals.js';

export interface RunFileOptions {
  readonly currency: string;
  /** The values of `--column`. */
  readonly columns?: readonly string[];
  readonly sheet?: string;
  /** For refunds under a mandate that has no other payee. */
  readonly defaultPayee?: string;
  /** The ids that the mandate names. One of them is a payee, even if it reads like a total. */
  readonly listedPayees?: readonly string[];
}

export interface LeftOut {
  readonly reason: Omission | 'hidden_sheet' | 'other_sheet';
  readonly place: string;
  readonly text?: string;
}

/** How a file was read. */
export interface FileReading {
  readonly place: string;
  /** Each field's heading. */
  readonly columns: Readonly<Record<string, string>>;
  readonly unread: readonly string[];
  readonly leftOut: readonly LeftOut[];
}

const PROBLEMS_SHOWN = 20;
const PLACES_SHOWN = 10;
const OMISSIONS: Readonly<Record<LeftOut['reason'], string>> = {
  hidden_sheet: 'the sheet is hidden',
  other_sheet: 'another sheet was read',
  hidden_row: 'the row is hidden or filtered out',
  total: 'the row is a total, which agrees with the rows',
  zero: 'the amount is zero',
  no_payment: 'the row holds no payment',
};

export function describeReading({ place, columns, unread, leftOut }: FileReading): string[] {
  const sources = Object.entries(columns).map(
    ([field, heading]) => `${field === 'name' ? 'payee made' : field} from ${quotedCell(heading)}`,
  );
  return [
    `Columns read (${place}): ${sources.join(', ')}.`,
    ...(unread.length > 0 ? [`Columns not read: ${unread.map(quotedCell).join(', ')}.`] : []),
    ...Object.entries(OMISSIONS).flatMap(([reason, why]) => {
      const all = leftOut.filter((each) => each.reason === reason);
      const places = all
        .slice(0, PLACES_SHOWN)
        .map(({ place, text }) => (text ? `${place} (${quotedCell(text)})` : place));
      const more = all.length > PLACES_SHOWN ? `; and ${all.length - PLACES_SHOWN} more` : '';
      return all.length === 0 ? [] : `Left out, because ${why}: ${places.join('; ')}${more}.`;
    }),
  ];
}

/** The decimal mark of the amounts that can be read in only one way. Those with the rarer mark are problems. */
function styleOf({ header, rows }: PaymentTable): { mark: DecimalMark | undefined; problems: Problem[] } {
  const byMark: Record<DecimalMark, Line[]> = { '.': [], ',': [] };
  for (const row of rows) {
    const { text, isNumeric } = amountCellOf(row, header);
    const mark = isNumeric || row.hidden ? undefined : markShownBy(text);
    if (mark) byMark[mark].push(row);
  }
  const [mark, other] =
    byMark[','].length > byMark['.'].length ? ([',', '.'] as const) : (['.', ','] as const);
  const [example] = byMark[mark];
  if (!example) return { mark: undefined, problems: [] };
  const spelling = (row: Line): string => quotedCell(amountCellOf(row, header).text);
  const problems = byMark[other].map((row): Problem => [
    row.number,
    `the amount ${spelling(row)} has another decimal mark than ${spelling(example)} on line ${example.number}. Write all amounts in one style.`,
  ]);
  return { mark, problems };
}

/** Each row as it is read. A row that a quotation mark or a comma has damaged is bad, whatever it seems to be. */
function readUndamaged(table: PaymentTable, reading: Reading): Row[] {
  const rows = readRows(table.rows, reading);
  const payments = table.rows.filter((_line, at) => {
    const row = rows[at] as Row;
    return row.kind === 'left_out' ? row.reason === 'zero' : row.kind !== 'total';
  });
  const split = splitAmountsIn(table, payments);
  return table.rows.map((line, at) => {
    const problem = swallowedRowsIn(line, table) ?? split.get(line);
    return problem ? { kind: 'bad', problem } : (rows[at] as Row);
  });
}

function swallowedRowsIn(line: Line, { header }: PaymentTable): string | undefined {
  return strayQuoteIn(line, (cells) => isFigure(amountCellOf({ ...line, cells }, header).text));
}

function headProblems(table: PaymentTable): Problem[] {
  return table.head.flatMap((line) => {
    const problem = swallowedRowsIn(line, table);
    return problem ? [[line.number, problem] as const] : [];
  });
}

function readingOf({ sheet, header, otherSheets }: PaymentTable, rows: readonly LeftOut[]): FileReading {
  const { line, headings, columns } = header;
  const read = new Set(columns.values());
  const sheets = otherSheets.map(({ name = '', hidden }): LeftOut => ({
    reason: hidden ? 'hidden_sheet' : 'other_sheet',
    place: quotedCell(name),
  }));
  return {
    place: `${sheet === undefined ? '' : `sheet ${quotedCell(sheet)}, `}line ${line}`,
    columns: Object.fromEntries([...columns].map(([field, at]) => [field, headings[at] ?? ''])),
    unread: headings.filter((heading, at) => heading !== '' && !read.has(at)),
    leftOut: [...sheets, ...rows],
  };
}

function currencyProblems(
  { header: { line, headings, columns } }: PaymentTable,
  currency: string,
): Problem[] {
  const heading = headings[columns.get('amount') ?? -1] ?? '';
  return signsIn(heading).every((sign) => standsFor(sign, currency))
    ? []
    : [
        [
          line,
          `the heading ${quotedCell(heading)} names another currency than the run's, ${currency}. Use a mandate in that currency.`,
        ],
      ];
}

/** Reads a run's items from CSV or xlsx, each with its line in the file. With one bad row it gives none, and names the rows. */
export async function readRunFile(
  path: string,
  { currency, columns = [], sheet, defaultPayee, listedPayees }: RunFileOptions,
): Promise<{ items: RunItemRequest[]; reading: FileReading }> {
  const choices = readChoices(columns);
  const table = await findPaymentTable(path, {
    choices,
    sheet,
    hasDefaultPayee: defaultPayee !== undefined,
  });
  const style = styleOf(table);
  const context = { header: table.header, currency, mark: style.mark, defaultPayee };
  const read = readUndamaged(table, { ...context, listedPayees: new Set(listedPayees) });
  // No sum can be checked while an amount is in doubt.
  const rows =
    style.problems.length > 0 || read.some(({ kind }) => kind === 'bad')
      ? read
      : settleTotals(read, currency);
  const problems = [
    ...headProblems(table),
    ...currencyProblems(table, currency),
    ...(choices.has('amount') ? [] : amountColumnProblems(table, currency)),
    ...style.problems,
  ];
  const items: RunItemRequest[] = [];
  const leftOut: LeftOut[] = [];
  for (const [at, row] of rows.entries()) {
    const { number, cells } = table.rows[at] as Line;
    if (row.kind === 'item') items.push(row.item);
    if (row.kind === 'bad') problems.push([number, row.problem]);
    if (row.kind === 'left_out')
      leftOut.push({
        reason: row.reason,
        place: `line ${number}`,
        text: cells
          .map((cell) => cell.trim())
          .filter(Boolean)
          .join(' '),
      });
  }
  const reading = readingOf(table, leftOut);
  if (problems.length > 0 || items.length === 0) throw refusalOf(path, problems, reading);
  if (items.length > LIMITS.runItems) throw tooManyItems();
  return { items, reading };
}

function refusalOf(path: string, problems: readonly Problem[], reading: FileReading): UsageError {
  const shown = problems.toSorted(([a], [b]) => a - b).slice(0, PROBLEMS_SHOWN);
  return new UsageError(
    [
      ...(problems.length === 0 ? [`${path} has no payments below its header.`] : []),
      ...shown.map(([line, text]) => `${path}, line ${line}: ${text}`),
      ...(problems.length > shown.length ? [`And ${problems.length - shown.length} more.`] : []),
      ...describeReading(reading),
      'Nothing was sent.',
    ].join('\n'),
  );
}
