import { extname } from 'node:path';
import { UsageError } from '../failure.js';

export const FORMATS = ['json', 'csv', 'xlsx'];

export function formatOf(file: string): string {
  const format = extname(file).slice(1).toLowerCase();
  if (!FORMATS.includes(format))
    throw new UsageError('The name after --out must end in .json, .csv or .xlsx.');
  return format;
}
