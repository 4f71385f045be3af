import { PassedBound, type Limit } from '#contracts';
import { formatAmount } from '#money';
import { iso } from '../spans.js';
import { isMeantBy, LimitMeter, ownBoundPassed, type Expectation, type Use } from './allocation.js';
import { signOfMisuse, type Debit } from './debits.js';

export interface Miss extends PassedBound {
  readonly sentence: string;
}

/** The closest miss first. */
const BOUNDS: readonly PassedBound['bound'][] = PassedBound.shape.bound.options;

const spanOf = ({ period, rolling }: Limit): string =>
  period ? `per ${period}` : rolling ? `per ${rolling}` : 'in all';

/** An expected payment with what it covers, oldest first. It is asked about debits in the order of their times. */
class MeteredExpectation {
  private readonly meters: { limit: Limit; meter: LimitMeter }[];
  private next = 0;

  constructor(
    readonly expectation: Expectation,
    private readonly uses: readonly Use[],
  ) {
    const { limits = [], timeZone } = expectation.terms;
    this.meters = limits.map((limit) => ({ limit, meter: new LimitMeter(limit, timeZone) }));
  }

  missOf(debit: Debit): Miss | undefined {
    const { id, terms, from, to } = this.expectation;
    const { name, currency, maxPerPayment } = terms;
    const miss = (bound: Miss['bound'], predicate: string): Miss => ({
      expectedPaymentId: id,
      bound,
      sentence: `The expected payment "${name}" ${predicate}.`,
    });
    const own = ownBoundPassed(this.expectation, debit);
    if (own)
      return miss(
        own,
        {
          validFrom: `begins only at ${iso(from)}`,
          validUntil: `ended at ${iso(to)}`,
          currency: `is for ${currency}, not ${debit.currency}`,
          maxPerPayment: `allows at most ${maxPerPayment} ${currency} per payment`,
        }[own],
      );
    for (let use = this.uses[this.next]; use && use.at <= debit.at; use = this.uses[++this.next])
      for (const { meter } of this.meters) meter.add(use);
    for (const { limit, meter } of this.meters) {
      const bound = meter.boundPassedBy(debit);
      const used = formatAmount(meter.usedAt(debit.at).cents, currency);
      if (bound === 'maxCount')
        return miss(bound, `allows a count of ${limit.maxCount} ${spanOf(limit)}, which was used up`);
      if (bound)
        return miss(
          bound,
          `allows ${limit.maxAmount} ${currency} ${spanOf(limit)}, of which ${used} ${currency} was used`,
        );
    }
    return undefined;
  }
}

/** For debits that nothing covers, by finding: the bound of the expected payment that comes closest. */
export function boundsPassed(
  expectations: readonly Expectation[],
  debits: readonly Debit[],
  uses: ReadonlyMap<string, readonly Use[]>,
): Map<string, Miss> {
  // Newest first, since a renewed contract says more than the one that it followed.
  const metered = expectations
    .toReversed()
    .map((expectation) => new MeteredExpectation(expectation, uses.get(expectation.id) ?? []));
  const misses = new Map<string, Miss>();
  for (const debit of debits.filter((each) => !signOfMisuse(each)).sort((a, b) => a.at - b.at)) {
    const [closest] = metered
      .flatMap((each) => (isMeantBy(each.expectation.terms, debit) ? (each.missOf(debit) ?? []) : []))
      .sort((a, b) => BOUNDS.indexOf(a.bound) - BOUNDS.indexOf(b.bound));
    if (closest) misses.set(debit.findingId, closest);
  }
  return misses;
}
