import { formatAmount, type Cents } from '#money';
import type { Line } from '../files/table.js';
import type { StatementRow } from '../statement.js';
import { readAmount, type DecimalMark } from '../values/amounts.js';
import { readTime, splitStamp } from '../values/dates.js';
import { quoted } from '../words.js';
import { Balances } from './balances.js';
import type { Clock } from './clock.js';
import { cellAt, isFilled, type Column, type Columns } from './columns.js';
import type { DownloadLayout } from './layout.js';
import { filled, flawInCurrency, flawInId, spellInstant, storable, type Flaw, type Tally } from './tally.js';
import { impactNamed, kindOfRow, stateOfStatus } from './types.js';

/** A line inside a cell that begins like a row: a stray quotation mark has joined rows. */
const SWALLOWED_ROW = /\n"?\d{1,4}[-/.]\d\d?[-/.]\d{2,4}"?[,;\t]"?\d\d?:\d\d/;

function flawInShape({ cells }: Line, { width }: DownloadLayout): Flaw | undefined {
  if (cells.length > width && cells.slice(width).some(isFilled))
    return 'The row has more cells than the header. Put quotation marks around any cell that holds the delimiter.';
  if (cells.some((cell) => cell.length > 16 && SWALLOWED_ROW.test(cell)))
    return 'A stray quotation mark joins this row with the rows below it. Remove it.';
  return undefined;
}

function rowOf(
  { cells }: Line,
  columns: Columns,
  gross: Cents,
  currency: string,
  atMs: number,
): StatementRow {
  const type = cellAt(cells, columns.type);
  const isMemo = impactNamed(cellAt(cells, columns.impact).slice(0, 16)) === 'memo';
  return {
    transactionId: cellAt(cells, columns.id),
    kind: isMemo ? 'memo' : kindOfRow(type, cellAt(cells, columns.code), gross < 0n),
    state: stateOfStatus(cellAt(cells, columns.status)),
    at: spellInstant(atMs),
    amount: formatAmount(gross, currency),
    currency,
    accounts: filled(cellAt(cells, gross < 0n ? columns.to : columns.from)),
    relatedId: storable(cellAt(cells, columns.related)) || undefined,
    labels: filled(cellAt(cells, columns.invoice), cellAt(cells, columns.custom)),
    name: storable(cellAt(cells, columns.name)) || undefined,
    description: storable(type),
  };
}

/** Reads the rows of Activity downloads, monthly statements and the older history. */
export class DownloadReader {
  readonly balances = new Balances();
  /** What is wrong with the row in hand, though it can still be shown. */
  private blemish: Flaw | undefined;

  constructor(
    private readonly tally: Tally,
    private readonly clock: Clock,
    private readonly mark: DecimalMark | undefined,
  ) {}

  read(line: Line, layout: DownloadLayout): void {
    this.blemish = undefined;
    const flaw = flawInShape(line, layout) ?? this.take(line, layout.columns) ?? this.blemish;
    if (flaw) this.tally.report(line.number, flaw);
  }

  private take(line: Line, columns: Columns): Flaw | undefined {
    const { cells } = line;
    const currency = cellAt(cells, columns.currency).toUpperCase();
    const flaw = flawInId(cellAt(cells, columns.id)) ?? flawInCurrency(currency);
    if (flaw) return flaw;
    const atMs = this.instantOf(line, columns);
    if (typeof atMs === 'string') return atMs;
    const gross = this.amountIn(line, columns, 'gross', currency) ?? 'The row has no gross amount.';
    if (typeof gross === 'string') return gross;
    const row = rowOf(line, columns, gross, currency, atMs);
    this.tally.add(row, atMs);
    this.account(line, columns, row, gross, atMs);
    return undefined;
  }

  private instantOf({ number, cells }: Line, columns: Columns): number | Flaw {
    const stamp = splitStamp(cellAt(cells, columns.date));
    const midnight = this.clock.midnight(stamp.day, number);
    if (typeof midnight === 'string') return midnight;
    const written = cellAt(cells, columns.time) || stamp.time;
    // A workbook can keep a time as a moment of some day.
    const time = readTime(written) ?? readTime(splitStamp(written).time);
    if (time === undefined)
      this.blemish = `${written ? `The time ${quoted(written)} does not exist` : 'The row has no time'}, so the row is shown at the start of its day.`;
    return this.clock.instant(midnight + (time ?? 0), cellAt(cells, columns.zone) || stamp.zone, number);
  }

  private amountIn(
    { cells }: Line,
    columns: Columns,
    column: Column,
    currency: string,
  ): Cents | Flaw | undefined {
    const text = cellAt(cells, columns[column]);
    if (text === '' || text === '...' || text === '…') return undefined;
    const cents = readAmount(text, currency, this.mark);
    return typeof cents === 'string' ? `The ${column} ${quoted(text)} ${cents}.` : cents;
  }

  private sideAmountIn(line: Line, columns: Columns, column: Column, currency: string): Cents | undefined {
    const cents = this.amountIn(line, columns, column, currency);
    if (typeof cents !== 'string') return cents;
    this.blemish ??= cents;
    return undefined;
  }

  /** Checks the gross against the row's other amounts, and notes what the row does to the balance. */
  private account(line: Line, columns: Columns, row: StatementRow, gross: Cents, atMs: number): void {
    const { currency, kind, state } = row;
    const impact = impactNamed(cellAt(line.cells, columns.impact).slice(0, 16));
    if (impact === 'memo') return;
    const fee = this.sideAmountIn(line, columns, 'fee', currency);
    const net = this.sideAmountIn(line, columns, 'net', currency) ?? gross + (fee ?? 0n);
    if (fee !== undefined && net !== gross + fee)
      this.blemish ??= `The gross ${row.amount} plus the fee ${formatAmount(fee, currency)} is not the net ${formatAmount(net, currency)}.`;
    if (impact === 'debit' && gross > 0n && net > 0n)
      this.blemish ??= `The row is marked as a debit, but its gross ${row.amount} has no minus sign.`;
    if (columns.balance === undefined) return;
    this.balances.add(currency, {
      atMs,
      net,
      balance: this.sideAmountIn(line, columns, 'balance', currency),
      isSure:
        impact !== undefined ||
        !(state === 'pending' || state === 'failed' || kind === 'hold' || kind === 'memo'),
      line: line.number,
      file: this.tally.file,
    });
  }
}
