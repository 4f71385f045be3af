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

/** The payments within one limit's moving window. Where clocks disagree it counts too little, never too much. */
export class PeriodMeter implements Use {
  cents: Cents = 0n;
  fees: Cents = 0n;
  count = 0;
  /** By time; those before `first` have left the window. */
  private ticks: Tick[] = [];
  private first = 0;

  /** Moves the window on for a decision at `timeMs`. */
  advance(startMs: number, timeMs: number): void {
    for (let tick = this.ticks[this.first]; tick && tick.timeMs < startMs; tick = this.ticks[++this.first]) {
      this.cents -= tick.cents;
      this.fees -= tick.fees;
      this.count -= tick.count;
    }
    if (this.first > this.ticks.length / 2) [this.ticks, this.first] = [this.ticks.slice(this.first), 0];
    if (timeMs > (this.ticks.at(-1)?.timeMs ?? -Infinity))
      this.ticks.push({ timeMs, cents: 0n, fees: 0n, count: 0 });
  }

  /** Adds the difference in what a payment takes that was decided at `timeMs`. */
  change(timeMs: number, difference: Use): void {
    let [low, high] = [this.first, this.ticks.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.ticks[middle]?.timeMs ?? Infinity) < timeMs) low = middle + 1;
      else high = middle;
    }
    const tick = this.ticks[low];
    if (tick?.timeMs !== timeMs || (tick.count === 0 && difference.count <= 0)) return;
    addUse(tick, difference);
    addUse(this, difference);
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
