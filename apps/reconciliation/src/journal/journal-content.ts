import { Readable } from 'node:stream';
import {
  RECONCILIATION_LIMITS,
  type JournalBalance,
  type ReconciliationVerdict,
  type REPORT_FORMATS,
} from '#contracts';
import { Problem, type Period } from '#service';
import type { BalanceWindow } from '#statements';
import { FILE_FORMATS, type Row } from '#sheets';
import type { Snapshot } from '../reports/snapshot.js';
import { verdictOf } from '../reports/verdict.js';
import { holds, isoSpan } from '../spans.js';
import { planJournal } from './balance-queries.js';
import { JournalQueries } from './journal-queries.js';
import { JournalTotals } from './journal-summary.js';
import { JournalTable } from './journal-table.js';

/** A summary is JSON too. */
export type JournalFormat = (typeof REPORT_FORMATS)[number] | 'summary';

export interface JournalFacts {
  readonly verdict: ReconciliationVerdict;
  readonly gaps: number;
  readonly balance: JournalBalance;
  readonly unknownFees: number;
  /** Rows that only a statement shows, although search covers their time. One of the two is wrong. */
  readonly fileOnlyRows: number;
}

const { metadataColumns, workbookRows } = RECONCILIATION_LIMITS;

async function* jsonOf(
  head: object,
  table: JournalTable,
  batches: AsyncIterable<Row[]>,
  tail: () => object,
): AsyncGenerator<string> {
  yield `${JSON.stringify({ ...head, columns: table.columns }).slice(0, -1)},"items":[`;
  let separator = '\n';
  for await (const rows of batches) {
    yield separator + rows.map((row) => table.toJson(row)).join(',\n');
    separator = ',\n';
  }
  yield `\n],${JSON.stringify(tail()).slice(1)}\n`;
}

async function* sheetRowsOf(table: JournalTable, batches: AsyncIterable<Row[]>): AsyncGenerator<Row> {
  yield table.columns;
  for await (const rows of batches) yield* rows;
}

/** `facts` are whole once `content` has been read to its end. */
export async function openJournal(
  snapshot: Snapshot,
  period: Period,
  format: JournalFormat,
  windows: readonly BalanceWindow[],
): Promise<{ content: Readable; facts: () => JournalFacts }> {
  const evidence = await snapshot.evidenceFor(period);
  const { verdict } = verdictOf(evidence);
  const { check, dates } = await planJournal(snapshot.sql, period, snapshot.sources, windows);
  const queries = new JournalQueries(snapshot.sql, period, evidence.gaps, dates);
  const table = new JournalTable(await queries.metadataKeys(metadataColumns + 1), period.timeZone);
  const searched = snapshot.sources.filter(({ source }) => source === 'search');
  const isSearched = (at: number): boolean => searched.some((span) => holds(span, at));
  let [count, unknownFees, fileOnlyRows] = [0, 0, 0];
  async function* batches(): AsyncGenerator<Row[]> {
    for await (const movements of queries.movements()) {
      const rows = movements.flatMap((movement) => table.rowsOf(movement, check));
      count += rows.length;
      unknownFees += movements.filter(({ fee }) => fee === null).length;
      fileOnlyRows += movements.filter(({ isFileOnly, at }) => isFileOnly && isSearched(at)).length;
      if (format === 'xlsx' && count > workbookRows)
        throw new Problem(
          422,
          'report-too-large',
          `A sheet holds ${workbookRows} rows. Ask for a shorter period, or for CSV.`,
        );
      yield rows;
    }
  }
  const head = { ...isoSpan(period), timeZone: period.timeZone, verdict };
  const totals = new JournalTotals(table.columns);
  const doubts = () => ({ gaps: evidence.gaps.length, unknownFees, fileOnlyRows });
  const json = (): AsyncGenerator<string> =>
    format === 'summary'
      ? jsonOf(head, table, totals.firstOf(batches()), () => ({
          balance: check.outcome,
          summary: { ...totals.summary, ...doubts() },
        }))
      : jsonOf(head, table, batches(), () => ({ balance: check.outcome }));
  const content =
    format === 'json' || format === 'summary'
      ? Readable.from(json(), { objectMode: false })
      : FILE_FORMATS[format].write([{ name: 'Journal', rows: sheetRowsOf(table, batches()) }]);
  return { content, facts: () => ({ verdict, ...doubts(), balance: check.outcome }) };
}
