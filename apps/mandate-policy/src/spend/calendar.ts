import { setImmediate } from 'node:timers/promises';
import { DateTime } from 'luxon';
import type { Period } from '#service';

/** Days or months, each with its name and its first instant. */
export interface Calendar {
  readonly names: string[];
  readonly starts: Date[];
}

const FORMATS = { day: 'yyyy-MM-dd', month: 'yyyy-MM' };

/**
 * For those of the keys that are units of time. Postgres reads some zones' names otherwise than the journal does: to it, CET
 * has no summer time.
 */
export async function calendarsFor(
  keys: readonly string[],
  { from, to, timeZone: zone }: Period,
): Promise<Map<string, Calendar>> {
  const calendars = new Map<string, Calendar>();
  for (const unit of keys.filter((key) => key === 'day' || key === 'month')) {
    const { names, starts }: Calendar = { names: [], starts: [] };
    let at = DateTime.fromMillis(from, { zone }).startOf(unit);
    for (; at.toMillis() < to; at = at.plus({ [unit]: 1 }).startOf(unit)) {
      names.push(at.toFormat(FORMATS[unit]));
      // The days since 1970 take a second, and decisions share this thread.
      if (starts.push(at.toJSDate()) % 100 === 0) await setImmediate();
    }
    calendars.set(unit, { names, starts });
  }
  return calendars;
}
