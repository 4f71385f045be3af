import { CsvError, parse, type Parser } from 'csv-parse';
import { rowTooLong, STATEMENT_LIMITS } from '../limits.js';
import { knownColumnsIn } from '../rows/columns.js';
import { UnusableStatement } from '../statement.js';
import type { Bytes, Line } from './table.js';
import { textOf } from './text.js';

/** How many of a line's cells are headings that the reader knows. */
export type HeaderScore = (cells: string[]) => number;

const DELIMITERS = [',', ';', '\t', '|'];

/** The delimiter is the one that makes a header of some line: titles and amounts are full of commas. */
function delimiterOf(head: string, columnsIn: HeaderScore): string {
  const ofReport = /^"?(?:RH|FH|SH|CH|SB)"?([,;\t])/m.exec(head.slice(0, 1_024))?.[1];
  if (ofReport) return ofReport;
  const lines = head
    .split('\n')
    .filter((line) => /[\p{L}\p{N}]/u.test(line))
    .slice(0, STATEMENT_LIMITS.titleRows + 1);
  const scores = DELIMITERS.map((mark) => Math.max(0, ...lines.map((line) => columnsIn(line.split(mark)))));
  return DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ',';
}

function lineEndsIn(cells: readonly string[]): number {
  let count = 0;
  for (const cell of cells)
    for (let at = cell.indexOf('\n'); at >= 0; at = cell.indexOf('\n', at + 1)) count++;
  return count;
}

/** The parser makes an error, and drops it, for each row that is not as wide as the first. Its stack costs more than the row. */
function withoutStacks(work: () => void): void {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

class Splitter {
  private readonly parser: Parser;
  private lines: Line[] = [];
  private next = 1;
  private unfinishedCharacters = 0;

  constructor(delimiter: string) {
    this.parser = parse({
      delimiter,
      record_delimiter: '\n',
      ltrim: true,
      relax_quotes: true,
      relax_column_count: true,
      max_record_size: STATEMENT_LIMITS.rowCharacters,
    });
    // A failure reaches `split` through the callback of the write.
    this.parser.on('error', () => undefined);
    this.parser.on('data', (cells: string[]) => {
      this.lines.push({ number: this.next, cells, delimiter });
      this.next += 1 + lineEndsIn(cells);
    });
  }

  /** The rows that this text completes. Without text, the last ones. */
  async split(text?: string): Promise<Line[]> {
    const failure = await new Promise((resolve) => {
      if (text === undefined) this.parser.once('end', resolve).once('error', resolve).end();
      else withoutStacks(() => this.parser.write(text, resolve));
    });
    await new Promise(setImmediate);
    if (failure) throw this.explain(failure);
    // The parser's own limit does not count delimiters.
    this.unfinishedCharacters = this.lines.length > 0 ? 0 : this.unfinishedCharacters + (text?.length ?? 0);
    if (this.unfinishedCharacters > STATEMENT_LIMITS.rowCharacters) throw rowTooLong(this.next);
    return this.lines.splice(0);
  }

  private explain(failure: unknown): unknown {
    if (!(failure instanceof CsvError)) return failure;
    if (failure.code === 'CSV_MAX_RECORD_SIZE') return rowTooLong(this.next);
    return new UnusableStatement(
      `A quotation mark in the row on line ${this.next} is never closed, so the file is cut off or damaged. Download it again.`,
    );
  }
}

export async function* delimitedLines(
  bytes: Bytes,
  columnsIn: HeaderScore = knownColumnsIn,
): AsyncGenerator<Line[]> {
  let splitter: Splitter | undefined;
  for await (const text of textOf(bytes))
    yield await (splitter ??= new Splitter(delimiterOf(text, columnsIn))).split(text);
  if (splitter) yield await splitter.split();
}
