import { LIMITS } from '#contracts';
import { STATEMENT_LIMITS, UnusableStatement, withTables, type Line, type Table } from '#statements';
import { messageOf, UsageError } from '../../failure.js';
import { listed } from '../../payees/import/columns.js';
import { candidatesIn, headerOf, headerScore, missingFields, type Choices, type Header } from './columns.js';

export interface Search {
  readonly choices: Choices;
  readonly sheet: string | undefined;
  readonly hasDefaultPayee: boolean;
}

export interface PaymentTable {
  readonly sheet: string | undefined;
  readonly header: Header;
  /** The filled ones above the header, and last the header itself. */
  readonly head: readonly Line[];
  /** The filled ones below the header. */
  readonly rows: readonly Line[];
  readonly otherSheets: readonly Pick<Table, 'name' | 'hidden'>[];
}

/** Subtotals and hidden rows are no items, so a file may have more rows than a run. */
const MAX_ROWS = 4 * LIMITS.runItems;
const HEADINGS_SHOWN = 40;
const HEADING_SHOWN_CHARS = 80;
/** The reader's advice is for PayPal's own exports. */
const ADVICE_ON_STATEMENTS = / (?:Download|Split the period)[^.]*\./g;

const withOwnAdvice = (message: string): string =>
  message
    .replace(ADVICE_ON_STATEMENTS, '')
    .replace(/(?<=is never closed),.*/, '. Remove it, or write it twice inside quotes, as in "5"" disk".');

export const tooManyItems = (): UsageError =>
  new UsageError(`A run has at most ${LIMITS.runItems} items. Divide the file among several runs.`);

/** Under `--column amount=2` any row fits, and a payment must not be lost as the header. */
const holdsFigure = (cell = ''): boolean => /^\P{L}*\d\P{L}*$|\d[.,]\d\d(?!\d)/u.test(cell);

async function readTable(
  table: Table,
  { choices, hasDefaultPayee }: Search,
  titles: Line[],
): Promise<Pick<PaymentTable, 'header' | 'head' | 'rows'> | undefined> {
  let header: Header | undefined;
  const head: Line[] = [];
  const rows: Line[] = [];
  for await (const lines of table.lines())
    for (const line of lines) {
      if (line.cells.every((cell) => cell.trim() === '')) continue;
      if (header) {
        if (rows.push(line) > MAX_ROWS) throw tooManyItems();
        continue;
      }
      const found = candidatesIn(line.cells, choices);
      const isHeader =
        missingFields(found, choices, hasDefaultPayee).length === 0 &&
        !holdsFigure(line.cells[found.get('amount')?.[0] ?? 0]);
      head.push(line);
      if (isHeader) header = headerOf(line.number, line.cells, found);
      else if (head.length > STATEMENT_LIMITS.titleRows) return undefined;
      else titles.push(line);
    }
  return header && { header, head, rows };
}

function missingHeader(
  path: string,
  titles: readonly Line[],
  { choices, hasDefaultPayee }: Search,
): UsageError {
  const [near] = titles.toSorted((a, b) => headerScore(b.cells, choices) - headerScore(a.cells, choices));
  const missing = near ? missingFields(candidatesIn(near.cells, choices), choices, hasDefaultPayee) : [];
  if (!near || missing.length === 0)
    return new UsageError(
      `${path} has no header row. It needs the columns payee and amount, and may have invoice, memo, capture id and currency.`,
    );
  const headings = near.cells.map((cell) => cell.trim().slice(0, HEADING_SHOWN_CHARS)).filter(Boolean);
  return new UsageError(
    [
      `${path} has no column for the ${missing.join(', and none for the ')}.`,
      `The row most like a header is line ${near.number}: ${listed(headings.slice(0, HEADINGS_SHOWN))}.`,
      ...(missing.includes('payee')
        ? ['A payee is an id that the mandate or the directory lists, and never an account.']
        : []),
      `To read a column of another name, give ${missing.map((field) => `--column ${field}=HEADING`).join(' ')}.`,
    ].join('\n'),
  );
}

async function chooseTable(path: string, tables: readonly Table[], search: Search): Promise<PaymentTable> {
  const { sheet } = search;
  const namesOf = (some: readonly Table[]): string => listed(some.flatMap(({ name }) => name ?? []));
  const wanted = tables.filter(({ name, hidden }) =>
    sheet === undefined ? !hidden : name === undefined || name === sheet,
  );
  if (wanted.length === 0)
    throw new UsageError(`${path} has no such sheet to read. Give --sheet with one of ${namesOf(tables)}.`);
  const titles: Line[] = [];
  const found = [];
  for (const table of wanted) {
    const read = await readTable(table, search, titles);
    if (read) found.push({ table, ...read });
  }
  const filled = found.filter(({ rows }) => rows.length > 0);
  if (filled.length > 1)
    throw new UsageError(
      `${path} has payments on several sheets: ${namesOf(filled.map(({ table }) => table))}. Choose one with --sheet.`,
    );
  const chosen = filled[0] ?? found[0];
  if (!chosen) throw missingHeader(path, titles, search);
  const { table, header, head, rows } = chosen;
  return { sheet: table.name, header, head, rows, otherSheets: tables.filter((each) => each !== table) };
}

/** The one table of a file that lists payments. */
export async function findPaymentTable(path: string, search: Search): Promise<PaymentTable> {
  try {
    return await withTables(
      path,
      (tables) => chooseTable(path, tables, search),
      (cells) => headerScore(cells, search.choices),
    );
  } catch (error) {
    if (error instanceof UnusableStatement || (error as NodeJS.ErrnoException).syscall)
      throw new UsageError(`${path} cannot be read: ${withOwnAdvice(messageOf(error))}`);
    throw error;
  }
}
