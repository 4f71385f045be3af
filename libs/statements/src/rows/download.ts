import { formatAmount, type Cents } from '#money';
import { isCode } from '../codes.js';
import type { Line } from '../files/table.js';
import type { Doubt, StatementRow } from '../statement.js';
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
  const impact = impactNamed(cellAt(cells, columns.impact).slice(0, 16));
  const code = cellAt(cells, columns.code);
  const kind = kindOfRow(type, code, gross < 0n);
  // The type says that nothing moved, and the balance says otherwise.
  const isDoubtful = kind === 'memo' && impact === 'debit';
  const isOpen = isDoubtful || kind === 'unknown';
  const state = stateOfStatus(cellAt(cells, columns.status));
  return {
    transactionId: cellAt(cells, columns.id),
    kind: impact === 'memo' ? 'memo' : isOpen ? 'unknown' : kind,
    // A cancelled row that changed the balance did move money, and another row brings it back.
    state: state === 'failed' && impact === 'debit' ? 'reversed' : state,
    isCounted:
      impact && (state === 'pending' || state === 'failed' || kind === 'memo')
        ? impact !== 'memo'
        : undefined,
    at: spellInstant(atMs),
    amount: formatAmount(gross, currency),
    currency,
    accounts: filled(cellAt(cells, gross < 0n ? columns.to : columns.from)),
    relatedId: storable(cellAt(cells, columns.related)) || undefined,
    labels: filled(cellAt(cells, columns.invoice), cellAt(cells, columns.custom)),
    name: storable(cellAt(cells, columns.name)) || (isOpen && columns.name === undefined ? '' : undefined),
    // With its code, so that nobody classes by name what the code leaves open.
    description: storable(kind === 'unknown' && isCode(code) && code !== type ? `${type} (${code})` : type),
  };
}

function doubtOf({ kind, state }: StatementRow, gross: Cents): Doubt | undefined {
  if (kind === 'hold' || kind === 'memo') return kind;
  if (state === 'pending') return gross < 0n ? 'pending_debit' : 'pending_credit';
  return state === 'failed' ? state : undefined;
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
    const net = this.account(line, columns, row, gross, atMs);
    const fee = net === undefined ? undefined : { amount: formatAmount(net - gross, currency), currency };
    this.tally.add({ ...row, fee }, atMs);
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
    const [wallMs, zone] = [midnight + (time ?? 0), cellAt(cells, columns.zone) || stamp.zone];
    const atMs = this.clock.instant(wallMs, zone, number);
    if (typeof atMs === 'number') this.tally.noteZone(zone.slice(0, 64), wallMs, atMs);
    return atMs;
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

  /** Checks the gross against the row's other amounts, notes what the row does to the balance, and gives its net. */
  private account(
    line: Line,
    columns: Columns,
    row: StatementRow,
    gross: Cents,
    atMs: number,
  ): Cents | undefined {
    const { currency, kind, state } = row;
    const impact = impactNamed(cellAt(line.cells, columns.impact).slice(0, 16));
    // Nobody judges a hold or a memo, so such a debit must not explain why the next file's balance is lower.
    const mayExplain = gross > 0n || (kind !== 'hold' && kind !== 'memo');
    if (state === 'pending' && mayExplain && (impact === 'memo' || impact === undefined)) {
      const net = this.amountIn(line, columns, 'net', currency);
      this.balances.addPending(currency, typeof net === 'bigint' ? net : gross);
    }
    if (impact === 'memo') return undefined;
    const fee = this.sideAmountIn(line, columns, 'fee', currency);
    const net = this.sideAmountIn(line, columns, 'net', currency) ?? gross + (fee ?? 0n);
    // Which sign a personal account's download gives its fees is not confirmed.
    const isUnsignedFee = columns.net === columns.total && net === gross - (fee ?? 0n);
    if (fee !== undefined && net !== gross + fee && !isUnsignedFee)
      this.blemish ??= `The gross ${row.amount} plus the fee ${formatAmount(fee, currency)} is not the net ${formatAmount(net, currency)}.`;
    if (impact === 'debit' && gross > 0n && net > 0n)
      this.blemish ??= `The row is marked as a debit, but its gross ${row.amount} has no minus sign.`;
    this.balances.isPartial ||= columns.balance === undefined;
    if (columns.balance === undefined) return net;
    this.balances.add(currency, {
      atMs,
      net,
      balance: this.sideAmountIn(line, columns, 'balance', currency),
      doubt: impact ? undefined : doubtOf(row, gross),
      line: line.number,
      file: this.tally.file,
    });
    return net;
  }
}
