import { gzipSync } from 'node:zlib';
import { linesIn } from '../stored-events.js';

/** Rewrites the ledger's stored records as a superuser could, and gives the indexes of those that changed. */
export async function editLedgerRecords(
  query: <Row>(text: string, parameters?: readonly unknown[]) => Promise<Row[]>,
  edit: (record: string, index: number) => string,
): Promise<number[]> {
  const rows = await query<{ first: number; records: string }>(
    `SELECT first::int, encode(records, 'hex') AS records FROM ledger.record_batches ORDER BY 1`,
  );
  const changed: number[] = [];
  for (const { first, records } of rows) {
    const before = linesIn(Buffer.from(records, 'hex'));
    const after = before.map((record, line) => edit(record, first + line));
    const indexes = after.flatMap((record, line) => (record === before[line] ? [] : first + line));
    if (indexes.length === 0) continue;
    changed.push(...indexes);
    await query(`UPDATE ledger.record_batches SET records = decode($2, 'hex') WHERE first = $1`, [
      first,
      gzipSync(after.join('\n')).toString('hex'),
    ]);
  }
  return changed;
}
