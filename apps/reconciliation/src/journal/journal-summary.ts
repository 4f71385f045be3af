import { RECONCILIATION_LIMITS, type JournalSummary } from '#contracts';
import { formatAmount, toCents, type Cents } from '#money';
import type { Row } from '#sheets';

/** Adds up every row, and lets only the first ones through. */
export class JournalTotals {
  private rows = 0;
  private readonly sums = new Map<string, { count: number; gross: Cents; fee: Cents }>();

  constructor(private readonly columns: readonly string[]) {}

  async *firstOf(batches: AsyncIterable<Row[]>): AsyncGenerator<Row[]> {
    for await (const rows of batches) {
      const room = RECONCILIATION_LIMITS.journalSummaryRows - this.rows;
      for (const row of rows) this.add(row);
      if (room > 0) yield rows.slice(0, room);
    }
  }

  get summary(): Pick<JournalSummary, 'rows' | 'totals'> {
    const totals = [...this.sums].map(([currency, { count, gross, fee }]) => ({
      currency,
      count,
      gross: formatAmount(gross, currency),
      fee: formatAmount(fee, currency),
      net: formatAmount(gross + fee, currency),
    }));
    return { rows: this.rows, totals: totals.sort((a, b) => a.currency.localeCompare(b.currency)) };
  }

  private add(row: Row): void {
    const centsIn = (column: string): Cents => {
      const value = row[this.columns.indexOf(column)];
      return typeof value === 'object' && 'number' in value ? toCents(value.number) : 0n;
    };
    const currency = row[this.columns.indexOf('currency')] as string;
    const { count = 0, gross = 0n, fee = 0n } = this.sums.get(currency) ?? {};
    this.sums.set(currency, { count: count + 1, gross: gross + centsIn('gross'), fee: fee + centsIn('fee') });
    this.rows++;
  }
}
