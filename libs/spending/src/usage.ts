import type { Budget, Limit, LimitUsage, Proposal, Terms } from '#contracts';
import { formatAmount, toCents, type Cents } from '#money';
import { windowOf } from './periods.js';
import type { Meter } from './windows.js';

export interface Totals {
  /** With the allowances for fees. */
  readonly reserved: Cents;
  readonly spent: Cents;
  readonly fees: Cents;
}

/** What a budget has used. It is all that a decision needs of the past, so its cost does not grow with history. */
export interface Usage extends Totals {
  /** By `Window.key`. */
  readonly meters: Readonly<Record<string, Meter>>;
}

export const NO_USAGE: Usage = { reserved: 0n, spent: 0n, fees: 0n, meters: {} };

/** All that has left the account, or may. */
export const usedIn = ({ reserved, spent, fees }: Totals): Cents => reserved + spent + fees;

export const atLeastZero = (cents: Cents): Cents => (cents > 0n ? cents : 0n);

export function budgetOf(
  { maxTotal, currency }: Pick<Terms, 'maxTotal' | 'currency'>,
  usage: Totals,
): Budget {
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
