import { ACCOUNTABLE_KINDS, type Finding } from '#contracts';
import type { Sql } from '#eventing';
import { boundsPassed } from '../matching/bounds.js';
import { readDebits, readExpectations, readUses } from '../matching/debit-queries.js';

/** It is worked out on reading, because a later expected payment or an earlier debit changes the answer. */
export async function withPassedBounds(sql: Sql, findings: Finding[]): Promise<Finding[]> {
  const uncovered = findings.filter(
    ({ kind, status }) => ACCOUNTABLE_KINDS.includes(kind) && (status === 'open' || status === 'explained'),
  );
  if (uncovered.length === 0) return findings;
  const expectations = (await readExpectations(sql)).filter(({ from, to }) => from < to);
  if (expectations.length === 0) return findings;
  const latest = uncovered.reduce((last, { at }) => Math.max(last, Date.parse(at)), 0);
  const ids = uncovered.map(({ id }) => id);
  const misses = boundsPassed(
    expectations,
    await readDebits(sql, ids),
    await readUses(sql, expectations, latest + 1),
  );
  return findings.map((finding) => {
    const miss = misses.get(finding.id);
    if (!miss) return finding;
    const { sentence, ...passedBound } = miss;
    return { ...finding, message: `${finding.message} ${sentence}`, passedBound };
  });
}
