import { SEARCH_LIMITS } from '#paypal-client';
import { DAY_MS, gapsIn, iso, merged, overlapOf, SECOND_MS, wholeSecond, type Span } from '../spans.js';

/** So that the whole month of go-live is covered, in any time zone. */
const BEFORE_GO_LIVE_MS = 32 * DAY_MS;
const HISTORY_MS = 3 * 365 * DAY_MS;

export interface SearchState {
  readonly searched: readonly Span[];
  /** The hours that hold a row which was still pending when it was read. */
  readonly pending: readonly Span[];
  readonly goLive: number;
  readonly overlapMs: number;
}

/** What is not covered yet, and what may have changed since it was read. */
export function spansToRead({ searched, pending, goLive, overlapMs }: SearchState, now: number): Span[] {
  const wanted = { from: Math.min(goLive, now) - BEFORE_GO_LIVE_MS, to: now };
  const end = Math.max(wanted.from, searched.at(-1)?.to ?? 0);
  return merged([
    ...gapsIn(wanted, searched),
    { from: Math.max(wanted.from, end - overlapMs), to: end },
    ...pending,
  ]);
}

/** A window that was read again and does not add up loses the coverage that it had. */
export function searchedAfter(searched: readonly Span[], window: Span, isWhole: boolean): Span[] {
  return isWhole ? merged([...searched, window]) : searched.flatMap((each) => gapsIn(each, [window]));
}

/** Cuts spans to whole seconds, to what PayPal keeps, and to the longest range that it takes. */
export function windowsOf(spans: readonly Span[], now: number): Span[] {
  const kept = { from: now - HISTORY_MS, to: now };
  return spans
    .flatMap((span) => overlapOf(span, kept) ?? [])
    .flatMap((span) => {
      const windows: Span[] = [];
      const end = wholeSecond(span.to + SECOND_MS - 1);
      for (let from = wholeSecond(span.from); from < end; from += SEARCH_LIMITS.windowMs)
        windows.push({ from, to: Math.min(end, from + SEARCH_LIMITS.windowMs) });
      return windows;
    });
}

/** Why some of a period that was asked for has no window. */
export function beyondReach({ from, to }: Span, now: number): string[] {
  if (from >= now) return [`${iso(from)} to ${iso(to)} was not read. It has not begun yet.`];
  if (from >= now - HISTORY_MS) return [];
  const end = Math.min(to, now - HISTORY_MS);
  return [
    `${iso(from)} to ${iso(end)} was not read. Search reaches back only three years, so import a statement.`,
  ];
}

export function halvesOf({ from, to }: Span): Span[] | undefined {
  const middle = wholeSecond((from + to) / 2);
  return middle > from
    ? [
        { from, to: middle },
        { from: middle, to },
      ]
    : undefined;
}
