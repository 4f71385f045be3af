import { formatAmount, type Cents } from '#money';
import { UnusableStatement, type StatementSummary } from '../statement.js';
import { quoted } from '../words.js';
import { cellAt } from './columns.js';
import { spellInstant, type Tally } from './tally.js';

/** In the order of a settlement footer: gross credits, gross debits, fee credits and fee debits. */
type Totals = [Cents, Cents, Cents, Cents];

const TOTAL_NAMES = ['gross credits', 'gross debits', 'fee credits', 'fee debits'];
const AGAIN = 'Download the report again, and import all of its parts in one zip.';

/** Reports give every amount in hundredths and without a sign, yen included. */
export function signedCents(direction: string, digits: string): Cents | undefined {
  if (!/^\d{1,15}$/.test(digits)) return undefined;
  if (direction === 'DR') return -BigInt(digits);
  return direction === 'CR' || BigInt(digits) === 0n ? BigInt(digits) : undefined;
}

/** Of the available balance and then the total one. A hold moves only the first. */
function balanceChangesIn(footer: readonly string[]): Cents[] {
  return [6, 10].flatMap((at) => {
    const [opening, closing] = [at, at + 2].map((each) =>
      signedCents(cellAt(footer, each), cellAt(footer, each + 1)),
    );
    return opening === undefined || closing === undefined ? [] : [closing - opening];
  });
}

function flawInFooter(cells: readonly string[], totals: Totals): string | undefined {
  const currency = cellAt(cells, 1);
  for (const [index, total] of totals.entries()) {
    const stated = signedCents('CR', cellAt(cells, 2 + index) || '0');
    if (stated !== total)
      return `The ${currency} ${TOTAL_NAMES[index]} add up to ${formatAmount(total, currency)}, but the footer says ${stated === undefined ? quoted(cellAt(cells, 2 + index)) : formatAmount(stated, currency)}. ${AGAIN}`;
  }
  const changes = balanceChangesIn(cells);
  if (changes.length === 0 || changes.includes(totals[0] - totals[1] + totals[2] - totals[3]))
    return undefined;
  return `The ${currency} balances do not add up: the opening balance plus the rows is not the closing balance. ${AGAIN}`;
}

/** Checks what STL and TRR reports say of themselves: their parts, counts, totals, account and periods. */
export class Envelope {
  showsBalances = false;
  private readonly rows = { file: 0, section: 0, report: 0 };
  private readonly isOpen = { file: false, section: false, report: false };
  private part = 0;
  private totals = new Map<string, Totals>();
  private account: string | undefined;
  private readonly periods: { fromMs: number; toMs: number }[] = [];

  constructor(private readonly tally: Tally) {}

  open(scope: keyof Envelope['rows']): void {
    if (this.isOpen[scope]) this.lacksEnd(scope);
    this.isOpen[scope] = true;
    this.rows[scope] = 0;
    if (scope === 'report') this.part = 0;
    if (scope === 'section') this.totals = new Map();
  }

  openFile(number: string): void {
    this.open('file');
    if (!this.isOpen.report || Number(number) !== ++this.part)
      this.tally.doubt(`Part ${this.part || 1} of the report is missing. ${AGAIN}`);
  }

  openSection(account: string, fromMs: number, lastMs: number): void {
    if (this.account !== undefined && account !== this.account)
      throw new UnusableStatement(
        `The report covers several accounts, ${quoted(this.account)} and ${quoted(account)}. Download it for one account.`,
      );
    this.account = account;
    this.periods.push({ fromMs, toMs: lastMs + 1_000 });
  }

  countRow(): void {
    if (!this.isOpen.report || !this.isOpen.file || !this.isOpen.section)
      this.tally.doubt(
        `The report's first rows (RH, FH and SH), with its account and period, are missing. ${AGAIN}`,
      );
    this.rows.file++;
    this.rows.section++;
    this.rows.report++;
  }

  addAmount(currency: string, cents: Cents, isFee: boolean): void {
    const totals = this.totals.get(currency) ?? [0n, 0n, 0n, 0n];
    this.totals.set(currency, totals);
    totals[((isFee ? 2 : 0) + (cents < 0n ? 1 : 0)) as 0 | 1 | 2 | 3] += cents < 0n ? -cents : cents;
  }

  /** A settlement report's footer has a currency's totals, and a transaction detail report's has a count. */
  checkFooter(scope: 'section' | 'report', cells: readonly string[]): void {
    const first = cellAt(cells, 1);
    if (!/^[A-Z]{3}$/.test(first)) this.checkCount(scope, first);
    else if (scope === 'section') {
      this.showsBalances ||= balanceChangesIn(cells).length > 0;
      this.tally.doubt(flawInFooter(cells, this.totals.get(first) ?? [0n, 0n, 0n, 0n]));
    }
  }

  close(scope: keyof Envelope['rows'], count: string): void {
    if (!this.isOpen[scope]) this.tally.doubt(`The header of a ${scope} is missing. ${AGAIN}`);
    this.checkCount(scope, count);
    this.isOpen[scope] = false;
  }

  finish(): StatementSummary['stated'] {
    for (const scope of ['file', 'section', 'report'] as const) if (this.isOpen[scope]) this.lacksEnd(scope);
    const [first, ...rest] = this.periods.sort((a, b) => a.fromMs - b.fromMs);
    if (!first || this.account === undefined) {
      this.tally.doubt(`The report does not state its account and period. ${AGAIN}`);
      return null;
    }
    let { toMs } = first;
    for (const period of rest) {
      if (period.fromMs > toMs)
        this.tally.doubt(
          `No report covers ${spellInstant(toMs)} to ${spellInstant(period.fromMs)}. Add the missing one, or import the reports one by one.`,
        );
      toMs = Math.max(toMs, period.toMs);
    }
    return { account: this.account, from: spellInstant(first.fromMs), to: spellInstant(toMs) };
  }

  private checkCount(scope: keyof Envelope['rows'], count: string): void {
    const isNumber = /^\d{1,15}$/.test(count);
    if (!isNumber || Number(count) !== this.rows[scope])
      this.tally.doubt(
        `The footer counts ${isNumber ? Number(count) : quoted(count)} rows, but the ${scope} has ${this.rows[scope]}. ${AGAIN}`,
      );
  }

  private lacksEnd(scope: keyof Envelope['rows']): void {
    this.tally.doubt(
      `The row count at the end of the ${scope} is missing: it is cut off, or a later part is missing. ${AGAIN}`,
    );
  }
}
