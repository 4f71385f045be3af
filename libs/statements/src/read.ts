import { withTables } from './files/open.js';
import type { Line, Table } from './files/table.js';
import { checkLines } from './limits.js';
import { Clock } from './rows/clock.js';
import { knownColumnsIn } from './rows/columns.js';
import { DownloadReader } from './rows/download.js';
import { unknownHeader } from './rows/headings.js';
import { LayoutFinder, within, type Layout } from './rows/layout.js';
import { ReportReader } from './rows/report.js';
import { spellingOf } from './rows/spelling.js';
import { Tally } from './rows/tally.js';
import { UnusableStatement, type ReadOptions, type StatementSummary } from './statement.js';

/** A few lines with no header and nothing like a row, such as a cover sheet, may stand beside a statement. */
async function readTables(tables: readonly Table[], options: ReadOptions): Promise<StatementSummary> {
  const { dateOrder, decimalMark } = await spellingOf(tables, options);
  const tally = new Tally();
  const clock = new Clock(dateOrder, options);
  const downloads = new DownloadReader(tally, clock, decimalMark);
  const reports = new ReportReader(tally, clock);
  let kind: Layout['kind'] | undefined;
  let likeliestHeader: Line | undefined;
  let lineCount = 0;
  const read = async (table: Table): Promise<void> => {
    tally.file = table.name;
    const finder = new LayoutFinder();
    for await (const lines of table.lines()) {
      checkLines((lineCount += lines.length));
      for (const line of lines) {
        if (!finder.isRow(line)) continue;
        if (finder.layout?.kind === 'download') downloads.read(line, finder.layout);
        else reports.read(line);
        if (tally.isBatchFull) await options.onRows(tally.takeBatch());
      }
    }
    likeliestHeader ??= finder.likeliestHeader;
    if (finder.layout && finder.layout.kind !== (kind ??= finder.layout.kind))
      throw new UnusableStatement(
        'STL or TRR reports are mixed with other downloads. Import each kind by itself.',
      );
  };
  for (const table of tables) await within(table, () => read(table));

  if (!kind) throw unknownHeader(likeliestHeader);
  clock.checkDates();
  const rest = tally.takeBatch();
  if (rest.length > 0) await options.onRows(rest);
  if (kind === 'report') return tally.summary({ ...reports.finish(), balances: null });
  const { whyNotWhole, ends, seconds } = await downloads.balances.check();
  tally.doubt(whyNotWhole);
  return tally.summary({ stated: null, balances: ends, countedSeconds: ends && seconds });
}

/** Streams the rows of one of PayPal's files to `options.onRows`. Throws `UnusableStatement`. */
export function readStatement(path: string, options: ReadOptions): Promise<StatementSummary> {
  return withTables(path, (tables) => readTables(tables, options), knownColumnsIn, options.scratchFolder);
}
