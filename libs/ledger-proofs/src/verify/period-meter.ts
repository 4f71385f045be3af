import type { Limit } from '#contracts';
import { centsRoundedUp, type Cents } from '#money';

export interface Use {
  cents: Cents;
  fees: Cents;
  count: number;
}

export function addUse(total: Use, { cents, fees, count }: Use): void {
  total.cents += cents;
  total.fees += fees;
  total.count += count;
}

interface Tick extends Use {
  readonly timeMs: number;
}

const NOTHING: Readonly<Use> = { cents: 0n, fees: 0n, count: 0 };
/** Bounds the work for one decision where very many dates follow it. */
const MAX_LATER_WINDOWS = 64;

const plus = (a: Use, b: Use): Use => ({
  cents: a.cents + b.cents,
  fees: a.fees + b.fees,
  count: a.count + b.count,
});
const minus = (a: Use, b: Use): Use => ({
  cents: a.cents - b.cents,
  fees: a.fees - b.fees,
  count: a.count - b.count,
});

/** The payments of each instant, by time. */
class Ticks {
  all: Tick[] = [];
  /** The sum up to and with each tick. It is made only as far as it is asked for, which without dates is never. */
  private sums: Use[] | undefined;

  /** Of the first tick at that time or later. */
  indexOf(timeMs: number): number {
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.all[middle]?.timeMs ?? Infinity) < timeMs) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  addAt(index: number, timeMs: number, difference: Use): void {
    const tick = this.all[index];
    if (tick?.timeMs === timeMs) addUse(tick, difference);
    else this.all.splice(index, 0, { timeMs, ...difference });
    if (this.sums && this.sums.length > index) this.sums.length = index;
  }

  dropFirst(count: number): void {
    [this.all, this.sums] = [this.all.slice(count), undefined];
  }

  between(fromMs: number, toMs: number): Use {
    const [first, end] = [this.indexOf(fromMs), this.indexOf(toMs)];
    if (first >= end) return NOTHING;
    const sums = (this.sums ??= []);
    while (sums.length < end) sums.push(plus(sums.at(-1) ?? NOTHING, this.all[sums.length] ?? NOTHING));
    return minus(sums[end - 1] ?? NOTHING, sums[first - 1] ?? NOTHING);
  }
}

/**
 * The payments within one limit's moving window. Where clocks disagree it counts too little, never too much. Its own sums
 * leave out the payments that have a date.
 */
export class PeriodMeter implements Use {
  cents: Cents = 0n;
  fees: Cents = 0n;
  count = 0;
  /** Those before `first` have left the window. */
  private readonly ticks = new Ticks();
  private first = 0;
  private dated: Ticks | undefined;

  /** Moves the window on for a decision at `timeMs`. */
  advance(startMs: number, timeMs: number): void {
    const { ticks, dated } = this;
    for (let tick = ticks.all[this.first]; tick && tick.timeMs < startMs; tick = ticks.all[++this.first]) {
      this.cents -= tick.cents;
      this.fees -= tick.fees;
      this.count -= tick.count;
    }
    if (this.first > ticks.all.length / 2) {
      ticks.dropFirst(this.first);
      this.first = 0;
    }
    if (dated && dated.indexOf(startMs) > dated.all.length / 2) dated.dropFirst(dated.indexOf(startMs));
    if (timeMs > (ticks.all.at(-1)?.timeMs ?? -Infinity))
      ticks.all.push({ timeMs, cents: 0n, fees: 0n, count: 0 });
  }

  /** Adds the difference in what a payment takes that was decided at `timeMs`. */
  change(timeMs: number, difference: Use): void {
    const index = this.ticks.indexOf(timeMs);
    const tick = this.ticks.all[index];
    if (index < this.first || tick?.timeMs !== timeMs || (tick.count === 0 && difference.count <= 0)) return;
    this.ticks.addAt(index, timeMs, difference);
    addUse(this, difference);
  }

  /** The same for a payment with a date. Freeing one that is older than the meter makes it count too little. */
  changeDated(dueMs: number, difference: Use): void {
    const dated = (this.dated ??= new Ticks());
    dated.addAt(dated.indexOf(dueMs), dueMs, difference);
  }

  /**
   * What a payment is added to: its calendar period, or each rolling window that holds it. Of those, only its own and the ones
   * that end at a later payment's date can be the fullest. `window` is as of its date, if it has one.
   */
  usesIn(window: { startMs: number; endMs?: number; rollingMs?: number }, isDated: boolean): Use[] {
    const { ticks, dated } = this;
    if (!dated && !isDated) return [this];
    const sumIn = (fromMs: number, toMs: number): Use =>
      plus(ticks.between(fromMs, toMs), dated?.between(fromMs, toMs) ?? NOTHING);
    const { startMs, endMs = Infinity, rollingMs } = window;
    if (rollingMs === undefined) return [sumIn(startMs, endMs)];
    const uses = [sumIn(startMs, startMs + rollingMs)];
    if (!dated) return uses;
    const [first, end] = [dated.indexOf(startMs + rollingMs), dated.indexOf(startMs + 2 * rollingMs - 1)];
    for (let at = end - 1; at >= first; at -= Math.ceil((end - first) / MAX_LATER_WINDOWS)) {
      const toMs = (dated.all[at]?.timeMs ?? 0) + 1;
      uses.push(sumIn(toMs - rollingMs, toMs));
    }
    return uses;
  }
}

/** Whether one more payment of `cents` passes the limit. */
export function isPast(
  { maxAmount, maxCount = Infinity }: Limit,
  used: { cents: Cents; count: number },
  cents: Cents,
): boolean {
  return (
    used.count >= maxCount || (maxAmount !== undefined && used.cents + cents > centsRoundedUp(maxAmount))
  );
}
