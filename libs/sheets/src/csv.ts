import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { batchesOf, type Sheet, type Value } from './sheet.js';

const BYTE_ORDER_MARK = '\uFEFF';
/** Where a spreadsheet would begin a formula: at the start, or after what it may take for a separator. */
const FORMULA_START = /(^|[;\t\r\n])(\s*[=+\-@＝＋－＠])/g;

function csvField(value: Value): string {
  if (value === undefined) return '';
  if (typeof value === 'string') return `"${value.replace(FORMULA_START, "$1'$2").replaceAll('"', '""')}"`;
  if ('number' in value) return value.number;
  return (value.isDay ? value.time.toISODate() : value.time.toISO()) ?? '';
}

const lineOf = (row: readonly Value[]): string => `${row.map(csvField).join(',')}\r\n`;

async function* linesOf(sheets: readonly Sheet[]): AsyncGenerator<string> {
  for (const [index, sheet] of sheets.entries()) {
    yield index === 0 ? BYTE_ORDER_MARK : lineOf([]) + lineOf([sheet.name]);
    for await (const rows of batchesOf(sheet)) {
      yield rows.map(lineOf).join('');
      // Webhooks and probes are answered meanwhile.
      await setImmediate();
    }
  }
}

/** One table after another. Each but the first has its name above it. */
export const toCsv = (sheets: readonly Sheet[]): Readable =>
  Readable.from(linesOf(sheets), { objectMode: false });
