import type { ExpectedTerms, Limit } from '#contracts';
import { windowOf } from '#mandate-rules';
import { toCents, type Cents } from '#money';
import { holds, type Span } from '../spans.js';
import { isPaidTo, isRefund, signOfMisuse, type Debit } from './debits.js';

export type Use = Pick<Debit, 'at' | 'cents'>;

/** An expected payment that is in force. Its span ends early if it was ended. */
export interface Expectation extends Span {
  readonly id: string;
  readonly terms: ExpectedTerms;
  /** Later than `to` if it was ended as of an earlier time. */
  readonly stoodUntil: number;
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

  hasRoomFor(use: Use): boolean {
    const { maxAmount, maxCount = Infinity } = this.limit;
    const { cents, count } = this.usedAt(use.at);
    return count < maxCount && (maxAmount === undefined || cents + use.cents <= toCents(maxAmount));
  }
}

function describes({ terms, ...span }: Expectation, debit: Debit): boolean {
  const { counterparty, kind, currency, maxPerPayment } = terms;
  if (!holds(span, debit.at) || debit.currency !== currency || debit.cents > toCents(maxPerPayment))
    return false;
  if (debit.kind === 'withdrawal') return kind === 'withdrawal';
  if (counterparty !== undefined) return isPaidTo(debit, counterparty);
  return kind === 'refund' && debit.kind === 'out_of_register' && isRefund(debit);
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
      if (covered.has(debit.findingId) || !describes(expectation, debit)) continue;
      if (!meters.every((meter) => meter.hasRoomFor(debit))) continue;
      covered.set(debit.findingId, expectation.id);
      count(debit);
    }
  }
  return covered;
}

/**
 * A bound on withdrawals means nothing unless those past it are findings, whatever `OUTLAY_WITHDRAWALS` says. One person
 * can end it as of an earlier time, and that must not make them go away.
 */
export function boundsWithdrawal(
  expectations: readonly Expectation[],
  { at, currency }: Pick<Debit, 'at' | 'currency'>,
): boolean {
  return expectations.some(
    ({ terms, from, stoodUntil }) =>
      terms.kind === 'withdrawal' && terms.currency === currency && holds({ from, to: stoodUntil }, at),
  );
}
