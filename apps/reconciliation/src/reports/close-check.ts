import { RECONCILIATION_LIMITS, type Adjustment, type PeriodClose } from '#contracts';
import { ReportQueries } from './report-queries.js';
import type { Snapshot } from './snapshot.js';
import { verdictOf } from './verdict.js';
import { gapsIn, isoSpan, spanOf } from '../spans.js';
import { adjustmentsSince, verdictChange, type Lists } from './adjustments.js';
import { readClosedReport, type ClosedPeriods, type StoredClose } from './closed-periods.js';

const LIMIT = 2 * RECONCILIATION_LIMITS.reportItems;

/** Undefined if a restore lost the report. */
export async function readAdjustments(
  snapshot: Snapshot,
  close: StoredClose,
): Promise<Adjustment[] | undefined> {
  const { sql, covered, goLive } = snapshot;
  const closed = await readClosedReport(sql, close.id);
  if (closed === undefined) return undefined;
  const queries = new ReportQueries(sql, spanOf(close));
  const changes = adjustmentsSince(close.id, JSON.parse(closed) as Lists, {
    payments: await queries.payments(LIMIT, covered),
    findings: await queries.findings(LIMIT, goLive),
    outOfRegister: await queries.outOfRegister(LIMIT, goLive),
    movements: await queries.movements(LIMIT),
    gaps: gapsIn(spanOf(close), covered).map(isoSpan),
  });
  if (changes.length > 0) return changes;
  return verdictChange(close, verdictOf(await snapshot.evidenceFor(spanOf(close))).verdict);
}

/** A close whose adjustments are not known does not stand. */
export async function viewOfClose(
  snapshot: Snapshot,
  closed: ClosedPeriods,
  close: StoredClose,
  adjustments: number | undefined,
): Promise<PeriodClose> {
  const { verdict: verdictNow } = verdictOf(await snapshot.evidenceFor(spanOf(close)));
  const gap = closed.gapBefore(close);
  return {
    ...close,
    replacedBy: closed.successorOf(close)?.id,
    stands: adjustments === 0 && verdictNow === close.verdict,
    verdictNow,
    adjustments: adjustments ?? null,
    gapBefore: gap && isoSpan(gap),
  };
}
