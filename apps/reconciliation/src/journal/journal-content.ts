import { Readable } from 'node:stream';
import { RECONCILIATION_LIMITS, type REPORT_FORMATS } from '#contracts';
import { Problem } from '#service';
import { FILE_FORMATS, type Row } from '#sheets';
import { isoSpan } from '../spans.js';
import { JournalTotals } from './journal-summary.js';
import { JournalTable } from './journal-table.js';
import type { OpenJournal } from './open-journal.js';

/** A summary is JSON too. */
export type JournalFormat = (typeof REPORT_FORMATS)[number] | 'summary';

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

/** The journal as one flat table. */
export async function contentOf(journal: OpenJournal, format: JournalFormat): Promise<Readable> {
  const { period, verdict } = journal;
  const table = new JournalTable(await journal.metadataKeys(metadataColumns + 1), period.timeZone);
  async function* batches(): AsyncGenerator<Row[]> {
    let count = 0;
    for await (const movements of journal.movements) {
      count += movements.length;
      if (format === 'xlsx' && count > workbookRows)
        throw new Problem(
          422,
          'report-too-large',
          `A sheet holds ${workbookRows} rows. Ask for a shorter period, or for CSV.`,
        );
      yield movements.map((movement) => table.rowOf(movement));
    }
  }
  if (format === 'csv' || format === 'xlsx')
    return FILE_FORMATS[format].write([{ name: 'Journal', rows: sheetRowsOf(table, batches()) }]);
  const head = { ...isoSpan(period), timeZone: period.timeZone, verdict };
  const totals = format === 'summary' ? new JournalTotals(table.columns) : undefined;
  const tail = (): object => {
    const { balance, gaps, unknownFees, fileOnlyRows } = journal.facts();
    return { balance, summary: totals && { ...totals.summary, gaps, unknownFees, fileOnlyRows } };
  };
  return Readable.from(jsonOf(head, table, totals?.firstOf(batches()) ?? batches(), tail), {
    objectMode: false,
  });
}
