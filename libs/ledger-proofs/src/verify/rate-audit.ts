import type { EventData, Rate } from '#contracts';
import { decimalsOf, type Cents } from '#money';
import { faultAt, type FaultList, type Place } from './faults.js';

const DAY_MS = 86_400_000;
/** From the start of its day until it is over 31 days old. */
const USABLE_MS = 32 * DAY_MS;
/** A failover may set the database's clock back a little. */
const CLOCK_SLACK_MS = 60_000;

const pairOf = ({ from, to }: Pick<Rate, 'from' | 'to'>): string => (from < to ? from + to : to + from);

/** Rounded up to what the currency can spell. Undefined unless the rates lead from the one currency to the other. */
export function worthOf(cents: Cents, from: string, to: string, rates: readonly Rate[]): Cents | undefined {
  let [numerator, denominator, currency] = [cents, 1n, from];
  for (const each of rates) {
    if (!/^\d+(\.\d+)?$/.test(each.rate) || (each.from !== currency && each.to !== currency))
      return undefined;
    const digits = BigInt(each.rate.replace('.', ''));
    const scale = 10n ** BigInt(each.rate.split('.')[1]?.length ?? 0);
    if (digits === 0n) return undefined;
    const isAsStated = each.from === currency;
    numerator *= isAsStated ? digits : scale;
    denominator *= isAsStated ? scale : digits;
    currency = isAsStated ? each.to : each.from;
  }
  const step = denominator * (decimalsOf(to) === 0 ? 100n : 1n);
  const roundedUp = numerator + ((step - (numerator % step)) % step);
  return currency === to ? roundedUp / denominator : undefined;
}

interface Use extends Place {
  readonly paymentId: string;
  readonly rate: Rate;
  readonly timeMs: number;
}

/** Checks that each rate which a decision states was set by finance, and was in force then. */
export class RateAudit {
  private readonly byPair = new Map<string, (Rate & { readonly timeMs: number })[]>();
  /** Of all that state one rate, the latest: if that one was in time, all were. */
  private readonly lastUses = new Map<string, Use>();
  private lastVersion = 0;

  constructor(private readonly faults: FaultList) {}

  set({ rates, version }: EventData<'rates.set'>, timeMs: number): void {
    this.lastVersion = Math.max(this.lastVersion, version);
    for (const rate of rates) {
      const known = this.byPair.get(pairOf(rate)) ?? [];
      this.byPair.set(pairOf(rate), known);
      known.push({ ...rate, version, timeMs });
    }
  }

  use(paymentId: string, rates: readonly Rate[], timeMs: number, { index, line }: Place): void {
    for (const rate of rates) {
      const key = [rate.from, rate.to, rate.rate, rate.day, rate.version].join();
      if (timeMs >= (this.lastUses.get(key)?.timeMs ?? 0))
        this.lastUses.set(key, { paymentId, rate, timeMs, index, line });
    }
  }

  finish(): void {
    for (const use of this.lastUses.values()) {
      const { from, to, rate, day } = use.rate;
      const objection = this.objectionTo(use);
      if (objection)
        this.faults.add(
          faultAt(
            use,
            'cap',
            `The decision on payment ${use.paymentId} counts 1 ${from} as ${rate} ${to}, a rate of ${day} that ${objection}.`,
          ),
        );
    }
  }

  /** A ledger may lack the newest rates, so one of a later version than it has is not yet a fault. */
  private objectionTo({ rate, timeMs }: Use): string | undefined {
    const known = this.byPair.get(pairOf(rate)) ?? [];
    const isStated = (each: Rate): boolean =>
      each.version === rate.version &&
      each.from === rate.from &&
      each.day === rate.day &&
      each.rate === rate.rate;
    const isNewer = (each: Rate): boolean =>
      each.day > rate.day || (each.day === rate.day && each.version > rate.version);
    if (!(timeMs < Date.parse(rate.day) + USABLE_MS)) return 'was over 31 days old';
    if (rate.version <= this.lastVersion && !known.some(isStated)) return 'no record sets';
    return known.some((each) => isNewer(each) && each.timeMs < timeMs - CLOCK_SLACK_MS)
      ? 'had been replaced'
      : undefined;
  }
}
