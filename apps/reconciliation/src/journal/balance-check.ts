import type { JournalBalance, Money } from '#contracts';
import { centsRoundedUp, formatAmount, type Cents } from '#money';
import { findReading, type BalanceRow, type BalanceWindow } from '#statements';
import { gapsIn, holds, isoSpan, overlapOf, SECOND_MS, wholeSecond, type Span } from '../spans.js';
import type { Covered } from '../store/progress.js';

/** Each costs two calls to PayPal. */
const MAX_SEARCHED_SPANS = 12;

/** A row of search whose day in the balance is not certain: it is pending, may move nothing, or touches the end of a span. */
export interface UnsureRow extends BalanceRow {
  readonly searchKey: string;
  /** When a statement's balance counted it, if one did. */
  readonly countedByFileAt?: number;
}

/** By how much a source's balances changed in a span, and what the journal's rows in it add up to. */
export interface CheckedSpan extends Span {
  readonly source: 'search' | 'statement';
  readonly change: Sums;
  readonly net: Sums;
}

export class Sums extends Map<string, Cents> {
  static of(amounts: readonly Money[], sign = 1n, sums = new Sums()): Sums {
    for (const { amount, currency } of amounts) sums.add(currency, sign * centsRoundedUp(amount));
    return sums;
  }

  add(currency: string, cents: Cents): void {
    this.set(currency, (this.get(currency) ?? 0n) + cents);
  }
}

/** The spans for which to ask PayPal its balances. It dates to the second. */
export function searchedPartsOf({ from, to }: Span, searched: readonly Span[]): Span[] {
  const period = { from, to: wholeSecond(to + SECOND_MS - 1) };
  return searched.flatMap((span) => overlapOf(span, period) ?? []).slice(0, MAX_SEARCHED_SPANS);
}

/** What search's balances leave of the period goes to the files that show balances, the latest import first. */
export function filePartsOf(
  period: Span,
  searched: readonly Span[],
  sources: readonly Covered[],
): (Span & { loadId: string })[] {
  const parts: (Span & { loadId: string })[] = [];
  for (const source of sources.toReversed()) {
    const [loadId, span] = [source.checkedLoadId, overlapOf(source, period)];
    if (loadId && span)
      parts.push(...gapsIn(span, [...searched, ...parts]).map((gap) => ({ ...gap, loadId })));
  }
  return parts;
}

const amountsOf = ({ money, fee }: BalanceRow): Money[] => (fee ? [money, fee] : [money]);

/**
 * Finds when PayPal's balance counted the unsure rows of a window, by their search keys. `others` is the sum of the
 * window's other rows. Where no reading adds up, none is dated, and the check will show the difference.
 */
export function readWindow(
  window: BalanceWindow,
  others: readonly Money[],
  unsure: readonly UnsureRow[],
): { change: Sums; dates: [searchKey: string, at: number][] } {
  const change = Sums.of(window.opening, -1n, Sums.of(window.closing));
  const rows = unsure.filter(
    ({ initiatedAt, updatedAt = initiatedAt }) =>
      Date.parse(initiatedAt) <= window.to && window.from <= Date.parse(updatedAt),
  );
  const reading = findReading({ ...window, opening: [...window.opening, ...others] }, rows);
  if (typeof reading === 'string') return { change, dates: [] };
  // A period holds its first second and not the one after its last, whatever the balances at those instants hold.
  for (const row of reading.holdsItsSecond ? rows : []) {
    if (reading.countsFrom(row) === window.from) Sums.of(amountsOf(row), 1n, change);
    if (reading.countsFrom(row) === window.to) Sums.of(amountsOf(row), -1n, change);
  }
  return { change, dates: rows.map((row) => [row.searchKey, reading.countsFrom(row)]) };
}

/** Adds up the journal's rows as they are written, beside what the sources' balances say. */
export class BalanceCheck {
  private readonly spans: readonly CheckedSpan[];
  private latest: CheckedSpan | undefined;

  /** `covered` is the part of the period that any source covers. */
  constructor(
    spans: readonly Omit<CheckedSpan, 'net'>[],
    private readonly covered: readonly Span[],
  ) {
    this.spans = spans.map((span) => ({ ...span, net: new Sums() })).sort((a, b) => a.from - b.from);
  }

  add(at: number, currency: string, net: Cents): void {
    if (!this.latest || !holds(this.latest, at)) this.latest = this.spans.find((span) => holds(span, at));
    this.latest?.net.add(currency, net);
  }

  get outcome(): JournalBalance {
    const checks = this.spans.flatMap(({ source, change, net, ...span }) =>
      [...new Set([...change.keys(), ...net.keys()])].sort().flatMap((currency) => {
        const [changed, added] = [change.get(currency) ?? 0n, net.get(currency) ?? 0n];
        const spelled = (cents: Cents): string => formatAmount(cents, currency);
        const figures = {
          change: spelled(changed),
          net: spelled(added),
          difference: spelled(added - changed),
        };
        return changed === 0n && added === 0n ? [] : { ...isoSpan(span), source, currency, ...figures };
      }),
    );
    if (checks.some(({ change, net }) => change !== net)) return { result: 'differs', checks };
    const isWhole =
      this.spans.length > 0 && this.covered.every((span) => gapsIn(span, this.spans).length === 0);
    return { result: isWhole ? 'agrees' : 'unchecked', checks };
  }
}
