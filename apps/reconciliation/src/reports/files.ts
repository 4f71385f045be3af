import writeXlsxFile, { type Cell } from 'write-excel-file/node';
import type { Sheet, Value } from './sheets.js';

const BYTE_ORDER_MARK = '\uFEFF';
/** Where a spreadsheet would begin a formula: at the start, or after what it may take for a separator. */
const FORMULA_START = /(^|[;\t\r\n])(\s*[=+\-@＝＋－＠])/g;
const COLUMN_CHARS = { least: 12, most: 70 };

function csvField(value: Value): string {
  if (value === undefined) return '';
  if (typeof value === 'string') return `"${value.replace(FORMULA_START, "$1'$2").replaceAll('"', '""')}"`;
  return 'number' in value ? value.number : (value.time.toISO() ?? '');
}

/** One table after another. Each but the verdict has its name above it. */
export function toCsv(sheets: readonly Sheet[]): Buffer {
  const rows = sheets.flatMap(({ name, rows }, index) => (index === 0 ? rows : [[], [name], ...rows]));
  return Buffer.from(BYTE_ORDER_MARK + rows.map((row) => `${row.map(csvField).join(',')}\r\n`).join(''));
}

function xlsxCell(value: Value, isHeader: boolean): Cell {
  if (value === undefined) return null;
  // XML cannot hold these, and one would make the whole workbook unreadable.
  if (typeof value === 'string')
    return {
      type: String,
      value: value.replace(/[^\P{Cc}\n\t]|[\uFFFE\uFFFF]/gu, ' '),
      fontWeight: isHeader ? 'bold' : undefined,
    };
  if ('number' in value)
    return { type: Number, value: Number(value.number), format: value.isMoney ? '#,##0.00' : '0' };
  const wallClock = value.time.setZone('utc', { keepLocalTime: true }).toJSDate();
  return { type: Date, value: wallClock, format: 'yyyy-mm-dd hh:mm:ss' };
}

function widthsOf({ rows }: Sheet): { width: number }[] {
  const charsOf = (value: Value): number => (typeof value === 'object' ? 19 : (value?.length ?? 0)) + 2;
  return (rows[0] ?? []).map((_header, column) => {
    const widest = Math.max(COLUMN_CHARS.least, ...rows.slice(0, 100).map((row) => charsOf(row[column])));
    return { width: Math.min(COLUMN_CHARS.most, widest) };
  });
}

export function toXlsx(sheets: readonly Sheet[]): Promise<Buffer> {
  return writeXlsxFile(
    sheets.map((sheet) => ({
      sheet: sheet.name,
      data: sheet.rows.map((row, index) => row.map((value) => xlsxCell(value, index === 0))),
      columns: widthsOf(sheet),
      stickyRowsCount: 1,
    })),
  ).toBuffer();
}
