import type { ExpectedTerms, Limit } from '#contracts';
import { windowOf } from '#spending';
import { toCents, type Cents } from '#money';
import { holds, type Span } from '../spans.js';
import { isPaidTo, isRefund, signOfMisuse, type Debit } from './debits.js';

export type Use = Pick<Debit, 'at' | 'cents'>;

/** An expected payment that is in force. Its span ends early if it was ended. */
export interface Expectation extends Span {
  readonly id: string;
  readonly terms: ExpectedTerms;
}

/** Sums one limit's window over uses that come in the order of their times. */
export class LimitMeter {
  private readonly uses: Use[] = [];
  private first = 0;
  private cents: Cents = 0n;

  constructor(
    private readonly limit: Limit,
    private readonly timeZone: string,
  ) {}

  add(use: Use): void {
    this.uses.push(use);
    this.cents += use.cents;
  }

  usedAt(at: number): { cents: Cents; count: number } {
    const { startMs } = windowOf(this.limit, this.timeZone, at);
    for (let use = this.uses[this.first]; use && use.at < startMs; use = this.uses[++this.first])
      this.cents -= use.cents;
    return { cents: this.cents, count: this.uses.length - this.first };
  }

  /** The bound that one more use would pass. */
  boundPassedBy(use: Use): 'maxCount' | 'maxAmount' | undefined {
    const { maxAmount, maxCount = Infinity } = this.limit;
    const { cents, count } = this.usedAt(use.at);
    if (count >= maxCount) return 'maxCount';
    return maxAmount !== undefined && cents + use.cents > toCents(maxAmount) ? 'maxAmount' : undefined;
  }
}

/** Whether the debit goes to the counterparty that the terms name, or is of their kind. */
export function isMeantBy({ counterparty, kind }: ExpectedTerms, debit: Debit): boolean {
  if (debit.kind === 'withdrawal') return kind === 'withdrawal';
  if (counterparty !== undefined) return isPaidTo(debit, counterparty);
  return kind === 'refund' && debit.kind === 'out_of_register' && isRefund(debit);
}

/** The first bound that the debit passes by itself, whatever else was paid. */
export function ownBoundPassed(
  { terms, ...span }: Expectation,
  debit: Debit,
): 'validFrom' | 'validUntil' | 'currency' | 'maxPerPayment' | undefined {
  if (!holds(span, debit.at)) return debit.at < span.from ? 'validFrom' : 'validUntil';
  if (debit.currency !== terms.currency) return 'currency';
  return debit.cents > toCents(terms.maxPerPayment) ? 'maxPerPayment' : undefined;
}

/**
 * The expected payment that covers each debit, by finding. Debits use up bounds in the order in which they were made,
 * so the order of their arrival plays no part. Each goes to the first of `expectations` that has room.
 * `earlier` is what each covers from before the first of `debits`, oldest first.
 */
export function allocate(
  expectations: readonly Expectation[],
  debits: readonly Debit[],
  earlier: ReadonlyMap<string, readonly Use[]> = new Map(),
): Map<string, string> {
  const covered = new Map<string, string>();
  const inOrder = debits
    .filter((debit) => signOfMisuse(debit) === undefined)
    .sort((a, b) => a.at - b.at || a.findingId.localeCompare(b.findingId));
  for (const expectation of expectations) {
    const { limits = [], timeZone } = expectation.terms;
    const meters = limits.map((limit) => new LimitMeter(limit, timeZone));
    const count = (use: Use): void => meters.forEach((meter) => meter.add(use));
    earlier.get(expectation.id)?.forEach(count);
    for (const debit of inOrder) {
      if (covered.has(debit.findingId) || ownBoundPassed(expectation, debit)) continue;
      if (!isMeantBy(expectation.terms, debit) || meters.some((meter) => meter.boundPassedBy(debit)))
        continue;
      covered.set(debit.findingId, expectation.id);
      count(debit);
    }
  }
  return covered;
}
