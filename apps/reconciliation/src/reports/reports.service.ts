import { Inject, Injectable } from '@nestjs/common';
import {
  RECONCILIATION_LIMITS,
  type Adjustment,
  type PeriodClose,
  type ReconciliationReport,
} from '#contracts';
import { Database } from '#eventing';
import { boundedQueue, Problem, SETTINGS, type Period } from '#service';
import { withPassedBounds } from '../findings/passed-bounds.js';
import { concerns } from './adjustments.js';
import { readAdjustments, viewOfClose } from './close-check.js';
import { readClosedPeriods } from './closed-periods.js';
import { accountOf, type ReconciliationSettings } from '../settings.js';
import { iso, isoSpan, overlapOf } from '../spans.js';
import { ReportQueries, type Counts } from './report-queries.js';
import type { Snapshot } from './snapshot.js';
import { SnapshotsService } from './snapshots.service.js';
import { basisOf, gapOf, verdictOf, webhooksOf } from './verdict.js';

type View = 'full' | 'summary';

const { reportItems, summaryItems } = RECONCILIATION_LIMITS;

const fits = ({ payments, findings, movements }: Counts): boolean =>
  payments + findings + movements <= reportItems;

async function readCloses(
  snapshot: Snapshot,
  period: Period,
  limit: number,
): Promise<Pick<ReconciliationReport, 'closes' | 'closeGaps' | 'adjustments'>> {
  const closed = await readClosedPeriods(snapshot.sql);
  const closes: PeriodClose[] = [];
  let adjustments: Adjustment[] = [];
  for (const close of closed.overlapping(period)) {
    const changes = closed.successorOf(close) ? undefined : await readAdjustments(snapshot, close);
    closes.push(await viewOfClose(snapshot, closed, close, changes?.length));
    adjustments = adjustments.concat(changes?.filter((change) => concerns(change, period)) ?? []);
  }
  return {
    closes,
    closeGaps: closed.gapsAround(period).map(isoSpan),
    adjustments: adjustments.slice(0, limit),
  };
}

@Injectable()
export class ReportsService {
  /** For whatever holds a period's whole lists. */
  readonly inTurn = boundedQueue(16, 'reports');

  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly snapshots: SnapshotsService,
  ) {}

  /**
   * Reports that hold whole lists take turns until `use` is done, which bounds memory. The summary of a closed period is
   * one of them, because its adjustments come from comparing the lists.
   */
  async withReport<Result>(
    period: Period,
    view: View,
    use: (report: ReconciliationReport) => Promise<Result>,
  ): Promise<Result> {
    const limit = view === 'full' ? reportItems : summaryItems;
    const work = async (): Promise<Result> =>
      use(await this.snapshots.read((snapshot) => this.compose(snapshot, period, limit)));
    const isLight =
      view === 'summary' && (await readClosedPeriods(this.database)).overlapping(period).length === 0;
    return isLight ? work() : this.inTurn(work);
  }

  private async compose(snapshot: Snapshot, period: Period, limit: number): Promise<ReconciliationReport> {
    const now = Date.now();
    const { sql, sources, covered, goLive } = snapshot;
    const evidence = await snapshot.evidenceFor(period);
    const { counts, gaps, waiting, isBehind } = evidence;
    if (limit === reportItems && !fits(counts))
      throw new Problem(
        422,
        'report-too-large',
        `The report would list over ${reportItems} payments, findings and other movements. Ask for a shorter period, or for view=summary.`,
      );
    const queries = new ReportQueries(sql, period);
    const coverage = sources.flatMap((source) => {
      const part = overlapOf(source, period);
      return part ? { ...source, ...part } : [];
    });
    const { findings, webhooks, listedWebhooks, webhookOutOfRegister, webhookFindings, ...shown } = counts;
    const isUnknown = counts.outOfRegister === 0 && (gaps.length > 0 || waiting > 0 || isBehind);
    return {
      ...verdictOf(evidence),
      basis: basisOf(coverage, sources),
      account: accountOf(this.settings),
      environment: this.settings.paypalEnvironment,
      ...isoSpan(period),
      timeZone: period.timeZone,
      generatedAt: iso(now),
      goLive: iso(goLive),
      coverage: coverage.map(({ statesItsPeriod, warnings, balances, checkedLoadId, ...source }) => ({
        ...source,
        ...isoSpan(source),
      })),
      gaps: gaps.map((gap) => gapOf(gap, now)),
      outOfRegister: isUnknown ? null : await queries.outOfRegister(limit, goLive),
      outOfRegisterTotals: isUnknown ? null : await queries.outOfRegisterTotals(),
      webhooks: webhooksOf(evidence),
      counts: { ...shown, waiting },
      findings: await withPassedBounds(sql, await queries.findings(limit, goLive)),
      payments: await queries.payments(limit, covered),
      movements: await queries.movements(limit),
      outflows: evidence.outflows,
      totals: await queries.totals(),
      refusals: await queries.refusals(),
      ...(await readCloses(snapshot, period, limit)),
    };
  }
}
