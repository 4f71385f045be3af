import { DateTime } from 'luxon';
import { LIMITS } from '#contracts';

const DAY_MS = 86_400_000;

/** A day begins at midnight in the mandate's zone. */
export const payTimeOf = (payAt: string, timeZone = 'UTC'): number =>
  DateTime.fromISO(payAt, { zone: timeZone }).toMillis();

/** A time that has just passed means now. One long past is more likely a wrong year, and must not pay at once. */
export function objectionToPayTime(payAtMs: number, nowMs: number): string | undefined {
  if (payAtMs > nowMs + LIMITS.payAtDays * DAY_MS) return 'must be at most a year ahead';
  // A day has 25 hours when the clocks go back.
  return payAtMs < nowMs - DAY_MS - 3_600_000 ? 'is more than a day ago; leave it out to pay now' : undefined;
}
