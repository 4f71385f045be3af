import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { removeFolder, scratchFolder } from '#testing';
import { readStatement, type ReadOptions, type StatementRow, type StatementSummary } from './index.js';

export type Options = Omit<ReadOptions, 'onRows'>;
export type Read = StatementSummary & { readonly items: StatementRow[] };
export type Cells = readonly (readonly string[])[];

export async function readPath(path: string, options: Options = {}): Promise<Read> {
  const items: StatementRow[] = [];
  const summary = await readStatement(path, { ...options, onRows: (rows) => void items.push(...rows) });
  return { ...summary, items };
}

export async function withFile<Result>(
  content: string | Uint8Array,
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  const folder = scratchFolder('statement');
  try {
    writeFileSync(join(folder, 'upload'), content);
    return await use(join(folder, 'upload'));
  } finally {
    removeFolder(folder);
  }
}

export function read(content: string | Uint8Array, options?: Options): Promise<Read> {
  return withFile(content, (path) => readPath(path, options));
}

export function csv(rows: Cells, delimiter = ',', lineEnd = '\r\n'): string {
  return rows
    .map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(delimiter) + lineEnd)
    .join('');
}

/** An Activity download: a sale, a payment and a withdrawal. */
export const ACTIVITY: Cells = `
Date|Time|TimeZone|Name|Type|Status|Currency|Gross|Fee|Net|To Email Address|Transaction ID|Reference Txn ID|Invoice Number|Custom Number|Balance
03/01/2026|09:00:00|CET|Müller; Söhne|Website Payment|Completed|EUR|2,000.00|-20.00|1,980.00|us@example.com|1AA00000000000001||||1,980.00
14/01/2026|23:30:05|CET|Café "€", Œuvres|General Payment|Completed|EUR|-1,120.50|0.00|-1,120.50|cafe@example.com|2BB00000000000002|1AA00000000000001|INV-7|order 9|859.50
20/01/2026|00:15:00|CET||General Withdrawal|Pending|EUR|-59.50|0.00|-59.50||3CC00000000000003||||800.00`
  .trim()
  .split('\n')
  .map((line) => line.split('|'));

/** `ACTIVITY` with other cells in the payment's row, which is line 3. */
export function withPayment(changes: Record<string, string>): string {
  const [header, sale, payment, withdrawal] = ACTIVITY;
  return csv([header, sale, payment.map((cell, index) => changes[header[index]] ?? cell), withdrawal]);
}
