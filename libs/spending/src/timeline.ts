import type { Window } from './periods.js';
import type { Meter, Span, Sum } from './windows.js';

/** The payments of one instant. */
export interface Tick extends Sum {
  readonly atMs: number;
}

/** What a meter does not tell, since it only runs up to now. Both lists are oldest first. */
export interface Timeline {
  /** Payments with a date, by that date. No meter counts them, also once they are paid. */
  readonly dated: Tick[];
  /** For a rolling window: the meter's own payments from before `leavingUntilMs`, which later windows no longer hold. */
  readonly leaving: Tick[];
  readonly leavingUntilMs: number;
}

export const emptyTimeline = (): Timeline => ({ dated: [], leaving: [], leavingUntilMs: 0 });

export function addTick(ticks: Tick[], { atMs, cents, count }: Tick): void {
  const at = ticks.findLastIndex((each) => each.atMs <= atMs);
  const same = ticks[at];
  if (same?.atMs === atMs) ticks[at] = { atMs, cents: same.cents + cents, count: same.count + count };
  else ticks.splice(at + 1, 0, { atMs, cents, count });
}

/** The window that a payment counts in. */
const windowIn = (span: Span): Window => span.later ?? span;

/** The dates of the payments that share some window with this one: from the first, and before the second. */
export function reachOf(span: Span): [fromMs: number, toMs: number] {
  const { startMs, endMs = Number.MAX_SAFE_INTEGER, rollingMs } = windowIn(span);
  return [startMs, rollingMs === undefined ? endMs : startMs + 2 * rollingMs - 1];
}

/** Where each window begins that holds the payment and ends at a payment's date. Its own comes first. */
function rollingStarts(span: Span, dated: readonly Tick[], rollingMs: number): number[] {
  const [fromMs, toMs] = reachOf(span);
  const later = dated.filter(({ atMs, count }) => atMs >= fromMs + rollingMs && atMs < toMs && count > 0);
  return [fromMs, ...later.map(({ atMs }) => atMs - rollingMs + 1)];
}

/** How far `leaving` must go for this span. A window that begins after now holds none of the meter's payments anyway. */
export function leavingUntilMsOf(span: Span, dated: readonly Tick[]): number {
  const { startMs, rollingMs } = span;
  if (rollingMs === undefined) return 0;
  return rollingStarts(span, dated, rollingMs).findLast((each) => each < startMs + rollingMs) ?? 0;
}

/** Gives the sum of the ticks before a time. The times must not fall from call to call. */
function runningSum(ticks: readonly Tick[]): (beforeMs: number) => Sum {
  let [at, cents, count] = [0, 0n, 0];
  return (beforeMs) => {
    for (let tick = ticks[at]; tick && tick.atMs < beforeMs; tick = ticks[++at]) {
      cents += tick.cents;
      count += tick.count;
    }
    return { cents, count };
  };
}

/**
 * What a payment is added to, where it or others have dates. That is its calendar period. Under a rolling limit it is the
 * fullest of the windows that will hold it, so that paying now takes no room from what is scheduled.
 */
export function meterWithDates(span: Span, meter: Meter, { dated, leaving }: Timeline): Meter {
  const { startMs, rollingMs } = windowIn(span);
  const [gone, before, through] = [runningSum(leaving), runningSum(dated), runningSum(dated)];
  const sumIn = (fromMs: number, toMs: number): Sum => {
    const isAfterNow = rollingMs === undefined ? fromMs !== span.startMs : fromMs >= span.startMs + rollingMs;
    const [left, first, last] = [isAfterNow ? meter : gone(fromMs), before(fromMs), through(toMs)];
    return {
      cents: meter.cents - left.cents + last.cents - first.cents,
      count: meter.count - left.count + last.count - first.count,
    };
  };
  if (rollingMs === undefined) return { ...sumIn(...reachOf(span)), startMs, oldestMs: undefined };
  const sums = rollingStarts(span, dated, rollingMs).map((fromMs) => sumIn(fromMs, fromMs + rollingMs));
  const oldestDatedMs = dated.find(({ atMs, count }) => atMs >= startMs && count > 0)?.atMs ?? Infinity;
  const oldestMs = Math.min(meter.count > 0 ? (meter.oldestMs ?? Infinity) : Infinity, oldestDatedMs);
  return {
    startMs,
    cents: sums.reduce((most, { cents }) => (cents > most ? cents : most), 0n),
    count: sums.reduce((most, { count }) => Math.max(most, count), 0),
    // With later windows in play, no one time says when there is room again.
    oldestMs: span.later || sums.length > 1 || oldestMs === Infinity ? undefined : oldestMs,
  };
}
