import type { Statement } from '#contracts';
import { heldPeriod, ownDays, type DateOrder, type StatementSummary } from '#statements';
import { DAY_MS, iso, isoSpan, overlapOf, spanOf, type Span } from '../spans.js';

/** What the uploader says of a file. Most of PayPal's files name neither their period nor their filter. */
export interface Declaration {
  readonly period: Span | undefined;
  readonly isComplete: boolean;
  readonly dateOrder: DateOrder | undefined;
  readonly timeZone: string | undefined;
}

export type Cover = Pick<Statement, 'coverage' | 'whyNoCoverage' | 'warnings'>;

export const noCover = (whyNoCoverage: string): Cover => ({ coverage: null, whyNoCoverage, warnings: [] });

/** Days without a row that are odd in any account, and that are odd in none. */
const SILENCE_MS = { always: 21 * DAY_MS, never: 3 * DAY_MS };
const ROWS_FOR_A_PACE = 10;

/** Nothing in a download shows that its top or tail was cut off, except a silence that is long for its account. */
export function silenceWarnings(covered: Span, rows: number, span: Span | undefined): string[] {
  if (!span) return ['It has no rows, so only the declaration says which period it is of.'];
  const usualMs = rows < ROWS_FOR_A_PACE ? Infinity : (10 * (span.to - span.from)) / rows;
  const longMs = Math.min(SILENCE_MS.always, Math.max(SILENCE_MS.never, usualMs));
  const silences = [
    { ms: span.from - covered.from, where: `before its first row, of ${iso(span.from)}` },
    { ms: covered.to - span.to, where: `after its last row, of ${iso(span.to - 1)}` },
  ];
  return silences
    .filter(({ ms }) => ms > longMs)
    .map(
      ({ ms, where }) =>
        `The declaration reaches ${Math.floor(ms / DAY_MS)} days ${where}: check that the file is whole.`,
    );
}

/** No file can vouch for what has not happened yet. */
function upToNow(claimed: Span, now: number, warningsFor: (covered: Span) => string[] = () => []): Cover {
  const past = overlapOf(claimed, { from: 0, to: now });
  return past
    ? { coverage: isoSpan(past), warnings: warningsFor(past) }
    : noCover('Its period has not begun yet.');
}

function declaredCover(
  summary: StatementSummary,
  period: Span,
  timeZone: string | undefined,
  now: number,
): Cover {
  const { rows, zones } = summary;
  const span = summary.span
    ? { from: Date.parse(summary.span.first), to: Date.parse(summary.span.last) + 1 }
    : undefined;
  const { otherZones, from, to } = heldPeriod({ ...period, timeZone }, zones);
  const names = [...new Set(zones.map(({ name }) => name || timeZone))].join(', ');
  if (span && !overlapOf({ from, to }, span)) {
    const { first, last } = ownDays(zones);
    return noCover(
      `Its rows run from ${first} to ${last} (${names}), outside the declared period. Check the period, the time zone and the file.`,
    );
  }
  const differs = `Its times are in ${otherZones.join(', ')}, and the period was declared in ${timeZone ?? 'UTC'}`;
  const zoneWarning =
    from === period.from && to === period.to
      ? `${differs}: check that PayPal cut it in that zone.`
      : `${differs}, so it covers only what those days share. Import it again with the time zone of the PayPal account.`;
  return upToNow({ from, to }, now, (covered) => [
    ...(otherZones.length > 0 ? [zoneWarning] : []),
    ...silenceWarnings(covered, rows, span),
  ]);
}

/** The period in which the file shows that nothing is missing. */
export function coverageOf(summary: StatementSummary, declaration: Declaration, now: number): Cover {
  const { problemCount, incomplete, stated } = summary;
  const { period, isComplete, timeZone } = declaration;
  if (problemCount > 0)
    return noCover(
      `${problemCount} of its rows could not be read in full. Download it again, and import it as PayPal saved it.`,
    );
  if (incomplete !== null) return noCover(incomplete);
  if (stated) return upToNow(spanOf(stated), now);
  if (isComplete && period) return declaredCover(summary, period, timeZone, now);
  return noCover(
    'Nobody declared it complete. If it holds all activity of a period, import it again and say so.',
  );
}
