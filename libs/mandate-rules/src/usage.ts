import type { Budget, BudgetUse, LimitUsage, Terms } from '#contracts';
import { formatAmount, toCents, type Cents } from '#money';
import { windowOf, type Window } from './periods.js';

/** A running total of the reserved and spent payments that were decided at `startMs` or later. */
export interface Meter {
  readonly startMs: number;
  readonly cents: Cents;
  readonly count: number;
  /** No payment that it counts is older. */
  readonly oldestMs: number | undefined;
}

/** What a budget has used. It is all that a decision needs of the past, so its cost does not grow with history. */
export interface Usage {
  readonly reserved: Cents;
  readonly spent: Cents;
  /** By `Window.key`. */
  readonly meters: Readonly<Record<string, Meter>>;
}

export const NO_USAGE: Usage = { reserved: 0n, spent: 0n, meters: {} };

export interface Charge {
  readonly cents: Cents;
  readonly decidedAtMs: number;
}

/** Moves one payment between none, reserved and spent. A freed one leaves only the periods that it was taken from. */
export function move(usage: Usage, { cents, decidedAtMs }: Charge, from: BudgetUse, to: BudgetUse): Usage {
  const change = (use: BudgetUse): Cents => (to === use ? cents : 0n) - (from === use ? cents : 0n);
  const counted = Number(to !== 'none') - Number(from !== 'none');
  const meters: Record<string, Meter> = {};
  for (const [key, meter] of Object.entries(usage.meters)) {
    meters[key] =
      counted === 0 || decidedAtMs < meter.startMs
        ? meter
        : {
            startMs: meter.startMs,
            cents: meter.cents + BigInt(counted) * cents,
            count: meter.count + counted,
            oldestMs: Math.min(meter.oldestMs ?? Infinity, decidedAtMs),
          };
  }
  return { reserved: usage.reserved + change('reserved'), spent: usage.spent + change('spent'), meters };
}

export const atLeastZero = (cents: Cents): Cents => (cents > 0n ? cents : 0n);

export function budgetOf(
  { maxTotal, currency }: Pick<Terms, 'maxTotal' | 'currency'>,
  { reserved, spent }: Usage,
): Budget {
  const total = toCents(maxTotal);
  return {
    total: formatAmount(total, currency),
    reserved: formatAmount(reserved, currency),
    spent: formatAmount(spent, currency),
    remaining: formatAmount(atLeastZero(total - reserved - spent), currency),
  };
}

export function windowsOf({ limits = [], timeZone }: Terms, nowMs: number): Window[] {
  return limits.map((limit) => windowOf(limit, timeZone, nowMs));
}

/** The meters must have been brought to `windowsOf(terms, nowMs)`. */
export function limitUsageOf(terms: Terms, usage: Usage, nowMs: number): LimitUsage[] {
  return (terms.limits ?? []).map((limit) => {
    const { key, startMs, endMs, rollingMs = 0 } = windowOf(limit, terms.timeZone, nowMs);
    const meter = usage.meters[key];
    if (meter?.startMs !== startMs) throw new RangeError(`The meter for ${key} is out of date`);
    const resetsAtMs =
      endMs ?? (meter.count > 0 && meter.oldestMs !== undefined ? meter.oldestMs + rollingMs : undefined);
    return {
      ...limit,
      usedAmount: formatAmount(meter.cents, terms.currency),
      usedCount: meter.count,
      resetsAt: resetsAtMs === undefined ? null : new Date(resetsAtMs).toISOString(),
    };
  });
}
