import type { Readable } from 'node:stream';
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
