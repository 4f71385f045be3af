import type { Budget, BudgetUse, Limit, LimitUsage, Proposal, Terms } from '#contracts';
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
  /** With the allowances for fees. */
  readonly reserved: Cents;
  readonly spent: Cents;
  readonly fees: Cents;
  /** By `Window.key`. */
  readonly meters: Readonly<Record<string, Meter>>;
}

export const NO_USAGE: Usage = { reserved: 0n, spent: 0n, fees: 0n, meters: {} };

/** What one payment takes from a budget. */
export interface Charge {
  readonly use: BudgetUse;
  readonly cents: Cents;
  readonly feeCents: Cents;
  readonly decidedAtMs: number;
}

/** The meter with one more payment, or with a negative sign one less. Only the periods that it was decided in count it. */
export function counted(meter: Meter, cents: Cents, decidedAtMs: number, sign: 1 | -1): Meter {
  if (decidedAtMs < meter.startMs) return meter;
  return {
    startMs: meter.startMs,
    cents: meter.cents + BigInt(sign) * cents,
    count: meter.count + sign,
    oldestMs: Math.min(meter.oldestMs ?? Infinity, decidedAtMs),
  };
}

/** The usage with the charge, or with a negative sign without it. */
export function charged(usage: Usage, { use, cents, feeCents, decidedAtMs }: Charge, sign: 1 | -1): Usage {
  if (use === 'none') return usage;
  const meters: Record<string, Meter> = {};
  for (const [key, meter] of Object.entries(usage.meters))
    meters[key] = counted(meter, cents + feeCents, decidedAtMs, sign);
  const [amount, fee] = [BigInt(sign) * cents, BigInt(sign) * feeCents];
  return use === 'reserved'
    ? { ...usage, meters, reserved: usage.reserved + amount + fee }
    : { ...usage, meters, spent: usage.spent + amount, fees: usage.fees + fee };
}

/** All that has left the account, or may. */
export const usedIn = ({ reserved, spent, fees }: Usage): Cents => reserved + spent + fees;

export const atLeastZero = (cents: Cents): Cents => (cents > 0n ? cents : 0n);

export function budgetOf({ maxTotal, currency }: Pick<Terms, 'maxTotal' | 'currency'>, usage: Usage): Budget {
  const { reserved, spent, fees } = usage;
  const total = toCents(maxTotal);
  return {
    total: formatAmount(total, currency),
    reserved: formatAmount(reserved, currency),
    spent: formatAmount(spent, currency),
    fees: formatAmount(fees, currency),
    remaining: formatAmount(atLeastZero(total - usedIn(usage)), currency),
  };
}

export type Limited = Pick<Terms, 'currency' | 'limits' | 'timeZone'>;

/** What a limit with `per` counts by. */
export type Scopes = Pick<Proposal, 'payee' | 'captureId'>;

export const scopeOf = (per: NonNullable<Limit['per']>, { payee, captureId }: Scopes): string | undefined =>
  per === 'payee' ? payee : captureId;

/** Those of the limits that count all payments alike. */
export function windowsOf({ limits = [], timeZone }: Limited, nowMs: number): Window[] {
  return limits.filter(({ per }) => !per).map((limit) => windowOf(limit, timeZone, nowMs));
}

/** The meters must have been brought to `nowMs`. A limit with `per` needs the meter of the proposal's payee or capture. */
export function limitUsageOf(terms: Limited, usage: Usage, nowMs: number, scopes: Scopes = {}): LimitUsage[] {
  const applying = (terms.limits ?? []).filter(({ per }) => !per || scopeOf(per, scopes) !== undefined);
  return applying.map((limit) => {
    const { key, startMs, endMs, rollingMs } = windowOf(limit, terms.timeZone, nowMs);
    const meter = usage.meters[key];
    if (meter?.startMs !== startMs) throw new RangeError(`The meter for ${key} is out of date`);
    const resetsAtMs =
      endMs ??
      (rollingMs && meter.count > 0 && meter.oldestMs !== undefined ? meter.oldestMs + rollingMs : undefined);
    return {
      ...limit,
      usedAmount: formatAmount(meter.cents, terms.currency),
      usedCount: meter.count,
      resetsAt: resetsAtMs === undefined ? null : new Date(resetsAtMs).toISOString(),
    };
  });
}
