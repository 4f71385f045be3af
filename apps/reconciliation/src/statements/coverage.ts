import type { Statement } from '#contracts';
import type { DateOrder, StatementSummary } from '#statements';
import { isoSpan, overlapOf, type Span } from '../spans.js';

/** What the uploader says of a file. Most of PayPal's files name neither their period nor their filter. */
export interface Declaration {
  readonly period: Span | undefined;
  readonly isComplete: boolean;
  readonly dateOrder: DateOrder | undefined;
  readonly timeZone: string | undefined;
}

type Cover = Pick<Statement, 'coverage' | 'whyNoCoverage'>;

const none = (whyNoCoverage: string): Cover => ({ coverage: null, whyNoCoverage });

/** The period in which the file shows that nothing is missing. */
export function coverageOf(
  summary: StatementSummary,
  { period, isComplete }: Declaration,
  now: number,
): Cover {
  const { problemCount, incomplete, stated, span } = summary;
  if (problemCount > 0)
    return none(
      `${problemCount} of its rows could not be read in full. Download it again, and import it as PayPal saved it.`,
    );
  if (incomplete !== null) return none(incomplete);
  const declared = isComplete ? period : undefined;
  const claimed = stated ? { from: Date.parse(stated.from), to: Date.parse(stated.to) } : declared;
  if (!claimed)
    return none(
      'Nobody declared it complete. If it holds all activity of a period, import it again and say so.',
    );
  if (!stated && span && !overlapOf(claimed, { from: Date.parse(span.first), to: Date.parse(span.last) + 1 }))
    return none(
      `Its rows run from ${span.first} to ${span.last}, outside the declared period. Check the period and the file.`,
    );
  // No file can vouch for what has not happened yet.
  const past = overlapOf(claimed, { from: 0, to: now });
  return past ? { coverage: isoSpan(past) } : none('Its period has not begun yet.');
}
