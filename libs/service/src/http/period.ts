import { DateTime, IANAZone } from 'luxon';
import { Instant } from '#contracts';
import { Problem } from './problem.js';

export interface PeriodQuery {
  readonly from?: string | undefined;
  readonly to?: string | undefined;
  readonly timeZone?: string | undefined;
}

/** In epoch milliseconds. `to` is left out. */
export interface Period {
  readonly from: number;
  readonly to: number;
  readonly timeZone: string;
}

/** The query with the deployment's accounting zone, unless it names its own. */
export function inAccountingZone<Query extends PeriodQuery>(
  query: Query,
  { accountingZone }: { readonly accountingZone?: string | undefined },
): Query {
  return { ...query, timeZone: query.timeZone ?? accountingZone };
}

/** A later instant may need a year of five digits, which neither Postgres nor the API spells. */
const LATEST_END = Date.parse('9999-01-01T00:00:00Z');

export function checkZone(timeZone: string): void {
  if (!IANAZone.isValidZone(timeZone))
    throw Problem.invalidField('timeZone', 'must name a time zone, such as Europe/Berlin');
}

/** The end of a day is the start of the next. */
export function readBound(field: string, text: string, zone: string, isEnd = field === 'to'): number {
  const at = Instant.safeParse(text).success ? Date.parse(text) : readDay(field, text, zone, isEnd);
  if (at < 0) throw Problem.invalidField(field, 'must be in 1970 or later');
  if (at > LATEST_END) throw Problem.invalidField(field, 'must be before the year 9999');
  return at;
}

function readDay(field: string, text: string, zone: string, isEnd: boolean): number {
  const day = DateTime.fromFormat(text, 'yyyy-MM-dd', { zone });
  if (!day.isValid)
    throw Problem.invalidField(
      field,
      'must be a day, such as 2027-01-31, or an instant, such as 2027-01-31T12:00:00Z (in a URL, write + as %2B)',
    );
  return (isEnd ? day.plus({ days: 1 }).startOf('day') : day).toMillis();
}

/**
 * Instants, or whole days of which both count. Without `to` it ends now; without `from` it begins with its last month.
 * PayPal dates to the second, so the period begins on a whole one: no payment within it can be dated before it.
 */
export function readPeriod({ from, to, timeZone = 'UTC' }: PeriodQuery, now: number): Period {
  checkZone(timeZone);
  const end = to === undefined ? now : readBound('to', to, timeZone);
  const start =
    from === undefined
      ? DateTime.fromMillis(end - 1, { zone: timeZone })
          .startOf('month')
          .toMillis()
      : readBound('from', from, timeZone);
  if (start < 0) throw Problem.invalidField('from', 'must be in 1970 or later');
  if (end <= start) throw Problem.invalidField('to', 'must be later than from');
  return { from: start - (start % 1_000), to: end, timeZone };
}

/** For a period that may be left out, but not by half. */
export function readGivenPeriod(query: PeriodQuery, now: number): Period | undefined {
  checkZone(query.timeZone ?? 'UTC');
  if (query.from === undefined && query.to === undefined) return undefined;
  if (query.from === undefined) throw Problem.invalidField('from', 'is required along with to');
  if (query.to === undefined) throw Problem.invalidField('to', 'is required along with from');
  return readPeriod(query, now);
}

export function fileNameFor(name: string, { from, to, timeZone }: Period, extension: string): string {
  const days = [from, to - 1].map((at) => DateTime.fromMillis(at, { zone: timeZone }).toISODate());
  return `${name}-${days.join('-to-')}.${extension}`;
}

/** For `Content-Disposition`. */
export const attachmentOf = (fileName: string): string => `attachment; filename="${fileName}"`;

export const attachment = (...file: Parameters<typeof fileNameFor>): string =>
  attachmentOf(fileNameFor(...file));
