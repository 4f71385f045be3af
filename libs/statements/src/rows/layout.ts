import type { Line, Table } from '../files/table.js';
import { STATEMENT_LIMITS } from '../limits.js';
import { UnusableStatement } from '../statement.js';
import { readDay, splitStamp } from '../values/dates.js';
import { quoted } from '../words.js';
import {
  cellAt,
  columnNamed,
  columnsOf,
  isFilled,
  knownColumnsIn,
  LANGUAGES,
  type Column,
  type Columns,
} from './columns.js';

/** A download is an Activity download, a monthly statement or the older history. A report is an STL or a TRR. */
export type Layout =
  | { readonly kind: 'download'; readonly columns: Columns; readonly width: number }
  | { readonly kind: 'report' };

export type DownloadLayout = Extract<Layout, { kind: 'download' }>;

export const WHERE_TO_DOWNLOAD =
  'In PayPal, get an Activity download (Reports, Activity download) or a monthly statement, as CSV.';

const REQUIRED: readonly (readonly [Column, string])[] = [
  ['id', 'transaction id'],
  ['date', 'date'],
  ['type', 'type'],
  ['currency', 'currency'],
  ['gross', 'gross amount'],
];

function downloadLayout({ number, cells }: Line): DownloadLayout {
  const columns = columnsOf(cells);
  // Its amounts are hundredths without a sign, so as a download it would show every debit as a large credit.
  if (columns.direction !== undefined)
    throw new UnusableStatement(
      `Line ${number} has the column names of a settlement (STL) or transaction detail (TRR) report, but not its first rows and row types (RH, FH, SH, CH). Import the report as PayPal gave it, by itself.`,
    );
  const missing = REQUIRED.filter(([column]) => columns[column] === undefined).map(([, name]) => name);
  if (missing.length === 0) return { kind: 'download', columns, width: cells.findLastIndex(isFilled) + 1 };
  const subject = `The ${new Intl.ListFormat('en').format(missing)} column${missing.length > 1 ? 's are' : ' is'}`;
  throw new UnusableStatement(
    `${subject} missing from the header on line ${number}. PayPal's Activity download (Reports, Activity download) has ${missing.length > 1 ? 'them' : 'it'}, in ${LANGUAGES}.`,
  );
}

function isDate(cell: string): boolean {
  const { dmy, mdy } = readDay(splitStamp(cell.trim()).day);
  return (dmy ?? mdy) !== undefined;
}

/** A title can hold a date too, but not so many cells. */
function looksLikeRow(cells: readonly string[]): boolean {
  // Without a header the delimiter is not known.
  const pieces = cells.flatMap((cell) => cell.split(/[;\t]/)).map((piece) => piece.replaceAll('"', ''));
  return pieces.filter(isFilled).length >= 5 && pieces.some(isDate);
}

/** A report whose top was cut off is still a report. */
function isOfReport(cells: readonly string[]): boolean {
  const type = cellAt(cells, 0);
  return (
    ['RH', 'FH'].includes(type) || (['SH', 'CH', 'SB'].includes(type) && cells.filter(isFilled).length > 3)
  );
}

export function unknownHeader(first: Line | undefined): UnusableStatement {
  if (!first)
    return new UnusableStatement(`The file is empty: it has not even a header. ${WHERE_TO_DOWNLOAD}`);
  return new UnusableStatement(
    `No PayPal header in ${LANGUAGES} was found; line ${first.number} begins ${quoted(first.cells.join(', '))}. ${WHERE_TO_DOWNLOAD}`,
  );
}

/** Finds a table's header below any titles, and any that comes again where files were joined. */
export class LayoutFinder {
  layout: Layout | undefined;
  firstLine: Line | undefined;
  private titles = 0;

  /** Whether the line is one of `layout`'s rows. */
  isRow(line: Line): boolean {
    const { cells } = line;
    if (!cells.some(isFilled)) return false;
    if (this.layout?.kind === 'report') return true;
    if (this.layout) {
      const date = cellAt(cells, this.layout.columns.date);
      if (/^\d/.test(date) || !cells.some((cell) => columnNamed(cell) === 'id') || knownColumnsIn(cells) < 5)
        return true;
      this.layout = downloadLayout(line);
      return false;
    }
    this.firstLine ??= line;
    if (isOfReport(cells)) this.layout = { kind: 'report' };
    else if (looksLikeRow(cells) || ++this.titles > STATEMENT_LIMITS.titleRows + 1)
      throw unknownHeader(this.firstLine);
    else if (knownColumnsIn(cells) >= 4) this.layout = downloadLayout(line);
    return this.layout?.kind === 'report';
  }
}

/** Says in which member or sheet a file became unusable. */
export async function within<Result>({ name, hidden }: Table, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (name === undefined || !(error instanceof UnusableStatement)) throw error;
    throw new UnusableStatement(
      `In ${hidden ? 'the hidden sheet ' : ''}${quoted(name)}: ${error.message}`,
      error.isTooLarge,
    );
  }
}
