import { extname } from 'node:path';
import { UsageError } from '../failure.js';

export const FORMATS = ['json', 'csv', 'xlsx'] as const;
export type Format = (typeof FORMATS)[number];

export function formatOf(file: string): Format {
  const format = FORMATS.find((each) => extname(file).toLowerCase() === `.${each}`);
  if (!format) throw new UsageError('The name after --out must end in .json, .csv or .xlsx.');
  return format;
}
