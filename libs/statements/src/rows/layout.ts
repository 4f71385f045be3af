import type { Line, Table } from '../files/table.js';
import { STATEMENT_LIMITS } from '../limits.js';
import { UnusableStatement } from '../statement.js';
import { readDay, splitStamp } from '../values/dates.js';
import { quoted } from '../words.js';
import { cellAt, columnNamed, columnsOf, isFilled, knownColumnsIn, type Columns } from './columns.js';
import { checkHeader, looksLikeHeader, piecesOf, unknownHeader } from './headings.js';

/** A download is an Activity download, a monthly statement or the older history. A report is an STL or a TRR. */
export type Layout =
  | { readonly kind: 'download'; readonly columns: Columns; readonly width: number }
  | { readonly kind: 'report' };

export type DownloadLayout = Extract<Layout, { kind: 'download' }>;

function downloadLayout(line: Line): DownloadLayout {
  const { number, cells } = line;
  const columns = columnsOf(cells);
  // Its amounts are hundredths without a sign, so as a download it would show every debit as a large credit.
  if (columns.direction !== undefined)
    throw new UnusableStatement(
      `Line ${number} has the column names of a settlement (STL) or transaction detail (TRR) report, but not its first rows and row types (RH, FH, SH, CH). Import the report as PayPal gave it, by itself.`,
    );
  checkHeader(line, columns);
  return { kind: 'download', columns, width: cells.findLastIndex(isFilled) + 1 };
}

function isDate(cell: string): boolean {
  const { dmy, mdy } = readDay(splitStamp(cell).day);
  return (dmy ?? mdy) !== undefined;
}

/** A title can hold a date too, but not so many cells. An id gives away a row whose dates are in an unknown language. */
const looksLikeRow = (pieces: readonly string[]): boolean =>
  pieces.length >= 5 && pieces.some((piece) => isDate(piece) || /^(?=[A-Z]{0,16}\d)[\dA-Z]{17}$/.test(piece));

/** A report whose top was cut off is still a report. */
function isOfReport(cells: readonly string[]): boolean {
  const type = cellAt(cells, 0);
  return (
    ['RH', 'FH'].includes(type) || (['SH', 'CH', 'SB'].includes(type) && cells.filter(isFilled).length > 3)
  );
}

/** Finds a table's header below any titles, and any that comes again where files were joined. */
export class LayoutFinder {
  layout: Layout | undefined;
  /** For a refusal: the last line that looks like a header, or else the first. */
  likeliestHeader: Line | undefined;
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
    const pieces = piecesOf(cells);
    if (!this.likeliestHeader || (looksLikeHeader(pieces) && !looksLikeRow(pieces)))
      this.likeliestHeader = line;
    if (isOfReport(cells)) this.layout = { kind: 'report' };
    else if (looksLikeRow(pieces) || ++this.titles > STATEMENT_LIMITS.titleRows + 1)
      throw unknownHeader(this.likeliestHeader);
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
