import { withTables } from './files/open.js';
import type { Line, Table } from './files/table.js';
import { checkLines } from './limits.js';
import { Clock } from './rows/clock.js';
import { knownColumnsIn } from './rows/columns.js';
import { DownloadReader } from './rows/download.js';
import { unknownHeader } from './rows/headings.js';
import { LayoutFinder, within, type Layout } from './rows/layout.js';
import { ReportReader } from './rows/report.js';
import { spellingOf, type Spelling } from './rows/spelling.js';
import { Tally } from './rows/tally.js';
import { UnusableStatement, type ReadOptions, type StatementSummary } from './statement.js';

/** One pass over the tables of an upload. */
class Reading {
  private readonly tally = new Tally();
  private readonly clock: Clock;
  private readonly downloads: DownloadReader;
  private readonly reports: ReportReader;
  private kind: Layout['kind'] | undefined;
  private likeliestHeader: Line | undefined;
  private lines = 0;

  constructor(
    { dateOrder, decimalMark }: Spelling,
    private readonly options: ReadOptions,
  ) {
    this.clock = new Clock(dateOrder, options);
    this.downloads = new DownloadReader(this.tally, this.clock, decimalMark);
    this.reports = new ReportReader(this.tally, this.clock);
  }

  /** A few lines with no header and nothing like a row, such as a cover sheet, may stand beside a statement. */
  async read(table: Table): Promise<void> {
    this.tally.file = table.name;
    const finder = new LayoutFinder();
    for await (const lines of table.lines()) {
      checkLines((this.lines += lines.length));
      for (const line of lines) {
        if (!finder.isRow(line)) continue;
        if (finder.layout?.kind === 'download') this.downloads.read(line, finder.layout);
        else this.reports.read(line);
        if (this.tally.isBatchFull) await this.options.onRows(this.tally.takeBatch());
      }
    }
    this.likeliestHeader ??= finder.likeliestHeader;
    if (finder.layout && finder.layout.kind !== (this.kind ??= finder.layout.kind))
      throw new UnusableStatement(
        'STL or TRR reports are mixed with other downloads. Import each kind by itself.',
      );
  }

  async finish(): Promise<StatementSummary> {
    if (!this.kind) throw unknownHeader(this.likeliestHeader);
    this.clock.checkDates();
    const rest = this.tally.takeBatch();
    if (rest.length > 0) await this.options.onRows(rest);
    if (this.kind === 'report') return this.tally.summary({ ...this.reports.finish(), balances: null });
    const { whyNotWhole, ends, seconds } = await this.downloads.balances.check();
    this.tally.doubt(whyNotWhole);
    return this.tally.summary({ stated: null, balances: ends, countedSeconds: ends && seconds });
  }
}

/** Streams the rows of one of PayPal's files to `options.onRows`. Throws `UnusableStatement`. */
export function readStatement(path: string, options: ReadOptions): Promise<StatementSummary> {
  const read = async (tables: Table[]): Promise<StatementSummary> => {
    const reading = new Reading(await spellingOf(tables, options), options);
    for (const table of tables) await within(table, () => reading.read(table));
    return reading.finish();
  };
  return withTables(path, read, knownColumnsIn, options.scratchFolder);
}
