import type { Readable } from 'node:stream';
import { DateTime } from 'luxon';
import type { Period } from '../periods.js';
import { toCsv } from './csv.js';
import type { Sheet } from './sheet.js';
import { toXlsx } from './xlsx.js';

export const FILE_FORMATS: Record<
  'csv' | 'xlsx',
  { type: string; write: (sheets: readonly Sheet[]) => Readable }
> = {
  csv: { type: 'text/csv; charset=utf-8', write: toCsv },
  xlsx: { type: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet', write: toXlsx },
};

/** For `Content-Disposition`. */
export function attachment(name: string, { from, to, timeZone }: Period, format: string): string {
  const days = [from, to - 1].map((at) => DateTime.fromMillis(at, { zone: timeZone }).toISODate());
  return `attachment; filename="${name}-${days.join('-to-')}.${format}"`;
}
