import type { Sql } from '#eventing';
import type { StatementRow, StatementSummary } from '#statements';
import { isoSpan } from '../spans.js';
import { addUploadedRows, paymentIdIn, storable, type BookRow } from '../store/book-rows.js';
import type { Declaration } from './coverage.js';
import type { ReadUpload } from './statement-reader.js';
import { Tally, type Totals } from './tally.js';

export interface Loaded extends StatementSummary, Totals {}

export function toBookRow({ labels, ...row }: StatementRow): BookRow {
  return { ...row, paymentId: paymentIdIn(...labels) };
}

export async function readFile(
  read: ReadUpload,
  declaration: Declaration,
  keep?: (rows: readonly StatementRow[]) => Promise<void>,
): Promise<Loaded> {
  const { dateOrder, timeZone } = declaration;
  const period = declaration.period && isoSpan(declaration.period);
  const tally = new Tally();
  const onRows = async (rows: readonly StatementRow[]): Promise<void> => {
    for (const row of rows) tally.add(row);
    await keep?.(rows);
  };
  const summary = await read({ dateOrder, period, timeZone, onRows });
  return { ...summary, ...tally.totals, incomplete: summary.incomplete && storable(summary.incomplete) };
}

/** Reads the file into a load. One batch is written while the next is read. */
export async function loadFile(
  sql: Sql,
  loadId: string,
  read: ReadUpload,
  declaration: Declaration,
): Promise<Loaded> {
  let writing = Promise.resolve();
  try {
    return await readFile(read, declaration, async (rows) => {
      await writing;
      writing = addUploadedRows(sql, loadId, rows.map(toBookRow));
      // Its failure is thrown where it is next awaited.
      writing.catch(() => undefined);
    });
  } finally {
    await writing;
  }
}
