import { setImmediate } from 'node:timers/promises';
import { batchesOf, type Sheet, type Value } from './sheets.js';

const BYTE_ORDER_MARK = '\uFEFF';
/** Where a spreadsheet would begin a formula: at the start, or after what it may take for a separator. */
const FORMULA_START = /(^|[;\t\r\n])(\s*[=+\-@＝＋－＠])/g;

function csvField(value: Value): string {
  if (value === undefined) return '';
  if (typeof value === 'string') return `"${value.replace(FORMULA_START, "$1'$2").replaceAll('"', '""')}"`;
  return 'number' in value ? value.number : (value.time.toISO() ?? '');
}

const lineOf = (row: readonly Value[]): string => `${row.map(csvField).join(',')}\r\n`;

/** One table after another. Each but the verdict has its name above it. */
export async function toCsv(sheets: readonly Sheet[]): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for (const [index, sheet] of sheets.entries()) {
    chunks.push(Buffer.from(index === 0 ? BYTE_ORDER_MARK : lineOf([]) + lineOf([sheet.name])));
    for (const rows of batchesOf(sheet)) {
      chunks.push(Buffer.from(rows.map(lineOf).join('')));
      // Webhooks and probes are answered meanwhile.
      await setImmediate();
    }
  }
  return Buffer.concat(chunks);
}
