import { readFile, stat } from 'node:fs/promises';
import { DateTime } from 'luxon';
import { SaxesParser } from 'saxes';
import type { RateRequest } from '#contracts';
import { isPayPalCurrency } from '#money';
import { UnusableStatement, withTables, type Line, type Table } from '#statements';
import { decode } from '#text';
import { messageOf, UsageError } from '../failure.js';

export type DatedRate = Required<RateRequest>;

const BASE = 'EUR';
const NO_RATE = ['', 'N/A', '-'];

/** The bank's own two, and what spreadsheets make of them. */
const FORMATS = ['yyyy-MM-dd', 'd MMMM yyyy', 'yyyy/M/d', 'd MMM yyyy', 'd-MMM-yy', 'd-MMM-yyyy', 'd.M.yyyy'];
const EITHER_ORDER = ['d/M/yyyy', 'M/d/yyyy'];

function dayIn(cell: string, formats: readonly string[]): string | undefined {
  const text = cell.trim().replace(/[T ]00:00(:00)?(\.0+)?Z?$/, '');
  for (const format of formats) {
    const day = DateTime.fromFormat(text, format, { locale: 'en', zone: 'UTC' }).toISODate();
    if (day) return day;
  }
  return undefined;
}

/** `1/4/2027` is read only where the file's other days leave one order of day and month. */
function formatsFor(dates: readonly string[]): string[] {
  const slashed = dates.filter((date) => /^\s*\d\d?\//.test(date));
  const orders = EITHER_ORDER.filter((format) => slashed.every((date) => dayIn(date, [format])));
  return orders.length === 1 ? [...orders, ...FORMATS] : FORMATS;
}

function rateOf(to: string, cell: string, day: string, where: string): DatedRate[] {
  const rate = cell.trim();
  if (!isPayPalCurrency(to) || to === BASE || NO_RATE.includes(rate.toUpperCase())) return [];
  // The bank writes no separator of thousands, so a comma is a spreadsheet's decimal mark.
  if (!/^\d{1,9}([.,]\d{1,12})?$/.test(rate) || !/[1-9]/.test(rate))
    throw new UsageError(
      `${where}: the rate of ${to}, ${JSON.stringify(rate.slice(0, 40))}, is not a number above zero.`,
    );
  return [{ from: BASE, to, rate: rate.replace(',', '.'), day }];
}

const codesIn = (cells: readonly string[]): string[] => cells.map((cell) => cell.trim().toUpperCase());
const isHeader = (cells: readonly string[]): boolean =>
  codesIn(cells).includes('DATE') && codesIn(cells).some(isPayPalCurrency);

function ratesInLine(
  { number, cells }: Line,
  codes: readonly string[],
  formats: readonly string[],
  path: string,
): DatedRate[] {
  if (cells.every((cell) => cell.trim() === '')) return [];
  const [where, date] = [`${path}, line ${number}`, cells[codes.indexOf('DATE')] ?? ''];
  const day = dayIn(date, formats);
  if (!day)
    throw new UsageError(`${where}: ${JSON.stringify(date.slice(0, 40))} is not a day such as 2027-01-31.`);
  // A row with a cell more or less would give one currency another's rate.
  if (cells.findLastIndex((cell) => cell.trim() !== '') !== codes.findLastIndex(Boolean))
    throw new UsageError(`${where} does not have one cell for each column of the header.`);
  return codes.flatMap((code, at) => rateOf(code, cells[at] ?? '', day, where));
}

async function ratesInTable(table: Table, path: string): Promise<DatedRate[]> {
  const rows: [line: Line, codes: string[]][] = [];
  let codes: string[] | undefined;
  for await (const lines of table.lines())
    for (const line of lines)
      if (isHeader(line.cells)) codes = codesIn(line.cells);
      else if (codes) rows.push([line, codes]);
  const formats = formatsFor(rows.map(([{ cells }, own]) => cells[own.indexOf('DATE')] ?? ''));
  return rows.flatMap(([line, own]) => ratesInLine(line, own, formats, path));
}

function ratesInXml(text: string, path: string): DatedRate[] {
  const parser = new SaxesParser<{ xmlns: false; fileName: string }>({ xmlns: false, fileName: path });
  const rates: DatedRate[] = [];
  let day: string | undefined;
  parser.on('opentag', ({ attributes: { time, currency, rate = '' } }) => {
    const where = `${path}, line ${parser.line}`;
    if (time !== undefined) day = dayIn(time, FORMATS);
    if (currency === undefined) return;
    if (!day) throw new UsageError(`${where}: this rate has no day.`);
    rates.push(...rateOf(currency, rate, day, where));
  });
  parser.on('error', (error) => {
    throw new UsageError(`${messageOf(error)} Download the file again.`);
  });
  parser.write(text.trimStart()).close();
  return rates;
}

const MAX_FILE_BYTES = 32 * 1024 * 1024;

/** The European Central Bank's daily or historical reference rates, as XML, CSV or its zip. Oldest first, and only PayPal's currencies. */
export async function readEcbFile(path: string): Promise<DatedRate[]> {
  let rates: DatedRate[];
  try {
    if ((await stat(path)).size > MAX_FILE_BYTES)
      throw new UsageError(`${path} is larger than ${MAX_FILE_BYTES} bytes.`);
    const bytes = await readFile(path);
    rates = /^\s*</.test(decode(bytes.subarray(0, 256)))
      ? ratesInXml(decode(bytes), path)
      : await withTables(
          path,
          async (tables) => (await Promise.all(tables.map((table) => ratesInTable(table, path)))).flat(),
          (cells) => (isHeader(cells) ? cells.length : 0),
        );
  } catch (error) {
    if (error instanceof UnusableStatement || (error as NodeJS.ErrnoException).syscall)
      throw new UsageError(`${path} cannot be read: ${messageOf(error)}`);
    throw error;
  }
  if (rates.length === 0)
    throw new UsageError(
      `${path} has no rates of the European Central Bank. Give its eurofxref file, as XML, CSV or zip.`,
    );
  const byKey = new Map<string, DatedRate>();
  for (const rate of rates) {
    const other = byKey.get(rate.day + rate.to) ?? rate;
    if (other.rate !== rate.rate)
      throw new UsageError(`${path} has two rates of ${rate.to} for ${rate.day}.`);
    byKey.set(rate.day + rate.to, rate);
  }
  return [...byKey.values()].sort((a, b) => a.day.localeCompare(b.day));
}
