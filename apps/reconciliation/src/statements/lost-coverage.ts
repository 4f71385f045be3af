import type { Statement } from '#contracts';
import type { Sql } from '#eventing';
import { Problem } from '#service';
import { readClosedPeriods, type StoredClose } from '../reports/closed-periods.js';
import { withoutBrokenSeams } from '../reports/seams.js';
import { gapsIn, iso, overlapOf, spanOf, type Span } from '../spans.js';
import { readCoverage } from '../store/progress.js';
import type { Cover } from './coverage.js';

const CLOSES_NAMED = 12;

const list = new Intl.ListFormat('en');
const during = ({ from, to }: Span): string => `${iso(from)} up to ${iso(to)}`;

function closesInWords(closes: readonly StoredClose[]): string {
  if (closes.length === 0) return 'No close rests on it.';
  const named = closes
    .slice(0, CLOSES_NAMED)
    .map((close) => `${close.id} (${during(spanOf(close))}, ${close.verdict})`);
  const rest = closes.length > CLOSES_NAMED ? [`${closes.length - CLOSES_NAMED} more`] : [];
  const [subject, verb] = closes.length === 1 ? ['close', 'rests'] : ['closes', 'rest'];
  return `The ${subject} ${list.format([...named, ...rest])} ${verb} on it, and would no longer be verified.`;
}

async function consequencesOf(sql: Sql, statementId: string, lost: readonly Span[]): Promise<string> {
  const others = withoutBrokenSeams(
    (await readCoverage(sql)).filter((each) => each.statementId !== statementId),
  );
  const bare = lost.flatMap((span) => gapsIn(span, others));
  if (bare.length === 0) return 'Other sources cover that time too, so no close rests on this file alone.';
  const closed = await readClosedPeriods(sql);
  const closes = closed.all.filter(
    (close) => !closed.successorOf(close) && bare.some((span) => overlapOf(span, spanOf(close))),
  );
  const isAll = lost.every((span) => gapsIn(span, bare).length === 0);
  return `No other source covers ${isAll ? 'that time' : list.format(bare.map(during))}. ${closesInWords(closes)}`;
}

/** Throws a 409 if a statement would cover less than it does. `errors` has the loss alone, for whoever asks a person. */
export async function refuseLossOfCoverage(
  sql: Sql,
  { id, coverage }: Statement,
  next: Pick<Cover, 'coverage' | 'whyNoCoverage'>,
): Promise<void> {
  if (!coverage) return;
  const lost = gapsIn(spanOf(coverage), next.coverage ? [spanOf(next.coverage)] : []);
  if (lost.length === 0) return;
  const loss = [
    `This file was imported before, and covers ${during(spanOf(coverage))}.`,
    next.coverage
      ? `It would now cover ${during(spanOf(next.coverage))}, and lose ${list.format(lost.map(during))}.`
      : `It would lose all of that, and cover nothing. ${next.whyNoCoverage ?? ''}`,
    await consequencesOf(sql, id, lost),
  ].join(' ');
  throw new Problem(
    409,
    'coverage-would-be-lost',
    `${loss} Nothing was changed. To go ahead, give replace=true.`,
    {
      errors: [{ field: 'replace', message: loss }],
    },
  );
}
