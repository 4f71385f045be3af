import { DateTime, Duration, IANAZone } from 'luxon';
import type { Limit } from '#contracts';

/** The span that a limit counts: every payment from `startMs` on. */
export interface Window {
  /** Limits with one key count the same payments. */
  readonly key: string;
  readonly startMs: number;
  /** For a calendar period, when the next begins. */
  readonly endMs?: number;
  readonly rollingMs?: number;
}

const FIXED_DURATION = /^P(\d{1,3}W|(\d{1,3}D)?(T(?=\d)(\d{1,5}H)?(\d{1,6}M)?(\d{1,8}S)?)?)$/;
const LONGEST_ROLLING_MS = 366 * 86_400_000;

/** Undefined unless it is an ISO 8601 duration of fixed length, of at most 366 days. */
export function durationMsOf(duration: string): number | undefined {
  const ms =
    duration !== 'P' && FIXED_DURATION.test(duration) ? Duration.fromISO(duration).toMillis() : Infinity;
  return ms <= LONGEST_ROLLING_MS ? ms : undefined;
}

/** The same, where no time at all makes no sense. */
export const rollingMsOf = (duration: string): number | undefined => durationMsOf(duration) || undefined;

export const isTimeZone = (name: string): boolean => IANAZone.isValidZone(name);

/** Zone arithmetic is slow, and the answer holds until the period ends. Beside today's, a few are kept for payments with a date. */
const latestPeriods = new Map<string, Required<Omit<Window, 'rollingMs'>>[]>();

export function windowOf(
  { period, rolling, per }: Limit,
  timeZone: string | undefined,
  nowMs: number,
): Window {
  const scope = per === undefined ? '' : ` per ${per}`;
  if (period === undefined) {
    if (rolling === undefined) return { key: `ever${scope}`, startMs: 0 };
    const rollingMs = rollingMsOf(rolling) ?? LONGEST_ROLLING_MS;
    return { key: `rolling ${rollingMs}${scope}`, startMs: nowMs - rollingMs + 1, rollingMs };
  }
  const zone = timeZone ?? 'UTC';
  const key = `${period} ${zone}${scope}`;
  const latest = latestPeriods.get(key) ?? [];
  const known = latest.find(({ startMs, endMs }) => startMs <= nowMs && nowMs < endMs);
  if (known) return known;
  const start = startOfPeriod(DateTime.fromMillis(nowMs, { zone }), period);
  const end = startOfPeriod(start.plus({ [period]: 1, hours: 12 }), period);
  const window = { key, startMs: start.toMillis(), endMs: end.toMillis() };
  latestPeriods.set(key, [window, ...latest.slice(0, 3)]);
  return window;
}

/** Where clocks go back at one in the morning, midnight happens twice; the day begins at the first. */
function startOfPeriod(time: DateTime, period: NonNullable<Limit['period']>): DateTime {
  const start = time.startOf(period);
  return start.getPossibleOffsets().reduce((first, each) => (each < first ? each : first), start);
}

export function describePeriod({ period, rolling, per }: Limit): string {
  const span = period ? `per ${period}` : rolling ? `in any ${rolling}` : 'in all';
  return per ? `${span} for each ${per}` : span;
}
