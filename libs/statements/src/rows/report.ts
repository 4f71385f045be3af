import { formatAmount, type Cents } from '#money';
import { kindOfCode, stateOfLetter } from '../codes.js';
import type { Line } from '../files/table.js';
import { UnusableStatement, type CountedSecond, type StatementSummary } from '../statement.js';
import { readTime, splitStamp } from '../values/dates.js';
import { keyOf, quoted } from '../words.js';
import type { Clock } from './clock.js';
import { cellAt, columnsOf, isFilled, type Column, type Columns } from './columns.js';
import { Envelope, signedCents } from './envelope.js';
import { WHERE_TO_DOWNLOAD } from './headings.js';
import { filled, flawInCurrency, flawInId, spellInstant, storable, type Flaw, type Tally } from './tally.js';

const REQUIRED: readonly Column[] = ['id', 'code', 'direction', 'gross', 'currency'];

const otherReport = (what = 'a PayPal report of another kind'): UnusableStatement =>
  new UnusableStatement(
    `This is ${what}, not a settlement (STL) or transaction detail (TRR) report. ${WHERE_TO_DOWNLOAD}`,
  );

/** PayPal's other reports have the same envelope, so only the columns tell them apart. */
function reportColumns(header: readonly string[]): Columns {
  const keys = header.map(keyOf);
  const columns = keys.includes('caseid') || keys.includes('disputedamount') ? undefined : columnsOf(header);
  if (columns && REQUIRED.every((column) => columns[column] !== undefined)) return columns;
  throw otherReport(columns ? undefined : 'a dispute report');
}

/** Reads STL and TRR reports, whose parts follow one another. */
export class ReportReader {
  private readonly envelope: Envelope;
  private columns: Columns | undefined;
  private readonly memos: CountedSecond[] = [];
  private readonly memoSums = new Map<string, Cents>();
  private width = 0;

  constructor(
    private readonly tally: Tally,
    private readonly clock: Clock,
  ) {
    this.envelope = new Envelope(tally);
  }

  read(line: Line): void {
    const flaw = this.take(line);
    if (flaw) this.tally.report(line.number, flaw);
  }

  finish(): Pick<StatementSummary, 'stated' | 'countedSeconds'> {
    if (!this.columns)
      throw otherReport('a report without column names (CH): one that is cut off, or of another kind');
    // The footers' balances hold every row, so memos that do not cancel out moved money.
    const counted = this.memos.filter(({ currency }) => this.memoSums.get(currency) !== 0n);
    return { stated: this.envelope.finish(), countedSeconds: this.envelope.showsBalances ? counted : null };
  }

  private take(line: Line): Flaw | void {
    const { cells } = line;
    const type = cellAt(cells, 0);
    switch (type) {
      case 'SB':
        this.envelope.countRow();
        return this.takeRow(line);
      case 'RH':
        if (cells.some((cell) => keyOf(cell) === 'balancereconciliationreport'))
          throw otherReport('a Balance Reconciliation report');
        return this.envelope.open('report');
      case 'FH':
        return this.envelope.openFile(cellAt(cells, 1));
      case 'SH':
        return this.takeSection(line);
      case 'CH':
        this.columns = reportColumns(cells);
        this.width = cells.findLastIndex(isFilled) + 1;
        return undefined;
      case 'SF':
      case 'RF':
        return this.envelope.checkFooter(type === 'SF' ? 'section' : 'report', cells);
      case 'SC':
      case 'RC':
        return this.envelope.close(type === 'SC' ? 'section' : 'report', cellAt(cells, 1));
      case 'FF':
        return this.envelope.close('file', cellAt(cells, 1));
      default:
        return `${quoted(type)} is not a row type of PayPal's reports.`;
    }
  }

  private instantOf(text: string, line: number): number | Flaw {
    const { day, time, zone } = splitStamp(text);
    const timeMs = readTime(time);
    if (timeMs === undefined || !/^\d{4}/.test(day))
      return `${quoted(text)} is not a date and time, such as 2027/01/31 09:30:00 -0800.`;
    const midnight = this.clock.midnight(day, line);
    return typeof midnight === 'string' ? midnight : this.clock.instant(midnight + timeMs, zone, line);
  }

  private takeSection({ number, cells }: Line): Flaw | undefined {
    this.envelope.open('section');
    const fromMs = this.instantOf(cellAt(cells, 1), number);
    const lastMs = this.instantOf(cellAt(cells, 2), number);
    if (typeof fromMs === 'string') return fromMs;
    if (typeof lastMs === 'string') return lastMs;
    if (lastMs < fromMs) return 'The period ends before it starts.';
    this.envelope.openSection(storable(cellAt(cells, 3)), fromMs, lastMs);
    return undefined;
  }

  private takeRow({ number, cells }: Line): Flaw | undefined {
    const { columns } = this;
    if (!columns)
      throw new UnusableStatement(
        `The row on line ${number} comes before any column names (CH), so the report's first rows are missing, or this is a later part of it. Import all of its parts in one zip.`,
      );
    const cell = (column: Column): string => cellAt(cells, columns[column]);
    if (cells.slice(this.width).some(isFilled)) return 'The row has more cells than the header.';
    const currency = cell('currency');
    const flaw = flawInId(cell('id')) ?? flawInCurrency(currency);
    if (flaw) return flaw;
    // A report holds what was completed in its period, whenever that began.
    const atMs = this.instantOf(cell('date') || cell('started'), number);
    if (typeof atMs === 'string') return atMs;
    const gross = signedCents(cell('direction'), cell('gross'));
    if (gross === undefined)
      return `${quoted(`${cell('direction')} ${cell('gross')}`)} is not CR or DR with a whole number of hundredths.`;
    const fee = signedCents(cell('feeDirection'), cell('fee')) ?? 0n;
    const feeCurrency = storable(cell('feeCurrency')) || currency;
    const flawInFee = flawInCurrency(feeCurrency);
    if (flawInFee) return flawInFee;
    this.envelope.addAmount(currency, gross, false);
    this.envelope.addAmount(feeCurrency, fee, true);
    const row = {
      transactionId: cell('id'),
      kind: kindOfCode(cell('code'), gross < 0n),
      state: stateOfLetter(cell('status')),
      at: spellInstant(atMs),
      amount: formatAmount(gross, currency),
      currency,
      fee: { amount: formatAmount(fee, feeCurrency), currency: feeCurrency },
      accounts: filled(cell('counterparty')),
      relatedId: storable(cell('related')) || undefined,
      labels: filled(cell('invoice'), cell('custom')),
      name: storable(cell('name')) || undefined,
      description: storable(cell('code')),
    };
    if (row.kind === 'memo') {
      this.memos.push({ currency, atMs, doubt: 'memo', isCounted: true });
      this.memoSums.set(currency, (this.memoSums.get(currency) ?? 0n) + gross);
    }
    this.tally.add(row, atMs);
    return undefined;
  }
}
