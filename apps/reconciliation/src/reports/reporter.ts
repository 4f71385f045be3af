import { Inject, Injectable } from '@nestjs/common';
import {
  RECONCILIATION_LIMITS,
  type Adjustment,
  type PeriodClose,
  type ReconciliationReport,
} from '#contracts';
import { Database, type Sql } from '#eventing';
import { Problem, SETTINGS } from '#service';
import { Horizon } from '../matching/horizon.js';
import { Matcher } from '../matching/matcher.js';
import type { Period } from '../periods.js';
import { accountOf, type ReconciliationSettings } from '../settings.js';
import { gapsIn, iso, isoSpan, merged, overlapOf, type Span } from '../spans.js';
import { readCoverage, readGoLive } from '../store/progress.js';
import { projection } from '../store/projection.js';
import { countWaiting } from '../store/queue.js';
import { Turns } from '../turns.js';
import { adjustmentsSince, type Lists } from './adjustments.js';
import { ReportQueries, type Counts } from './report-queries.js';
import { basisOf, gapOf, verdictOf, webhooksOf } from './verdict.js';

type View = 'full' | 'summary';

const SETTLE_MS = 3_000;
const MAX_IN_LINE = 16;
const { reportItems, summaryItems } = RECONCILIATION_LIMITS;

const fits = ({ payments, findings, movements }: Counts): boolean =>
  payments + findings + movements <= reportItems;

export async function readClosedReport(sql: Sql, closeId: string): Promise<string | undefined> {
  const [row] = await sql.query<{ report: string }>('SELECT report FROM closed_reports WHERE close_id = $1', [
    closeId,
  ]);
  return row?.report;
}

async function readLists(queries: ReportQueries, limit: number, covered: readonly Span[]): Promise<Lists> {
  return {
    findings: await queries.findings(limit),
    payments: await queries.payments(limit, covered),
    movements: await queries.movements(limit),
  };
}

async function readAdjustments(
  sql: Sql,
  closes: readonly PeriodClose[],
  period: Span,
  covered: readonly Span[],
): Promise<Adjustment[]> {
  let adjustments: Adjustment[] = [];
  for (const close of closes) {
    const closed = await readClosedReport(sql, close.id);
    if (closed === undefined) continue;
    const span = { from: Date.parse(close.from), to: Date.parse(close.to) };
    const current = await readLists(new ReportQueries(sql, span), 2 * reportItems, covered);
    adjustments = adjustments.concat(adjustmentsSince(close, JSON.parse(closed) as Lists, current, period));
  }
  return adjustments;
}

@Injectable()
export class Reporter {
  private inLine = 0;
  private readonly turns = new Turns();

  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly matcher: Matcher,
    private readonly horizon: Horizon,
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
    const work = async (): Promise<Result> => use(await this.report(period, view));
    if (view === 'summary' && (await new ReportQueries(this.database, period).closes()).length === 0)
      return work();
    if (this.inLine >= MAX_IN_LINE)
      throw Problem.unavailable(`${MAX_IN_LINE} reports are waiting. Ask again shortly.`);
    this.inLine++;
    return this.turns.take(work).finally(() => this.inLine--);
  }

  private async report(period: Period, view: View): Promise<ReconciliationReport> {
    const askedAt = await this.horizon.now();
    const caughtUpAt = await this.matcher.settle(SETTLE_MS);
    const isBehind = caughtUpAt.getTime() < Math.min(askedAt.getTime(), period.to);
    return this.database.transaction(
      (tx) => this.compose(tx, period, view === 'full' ? reportItems : summaryItems, isBehind),
      // A rebuild empties these tables for every snapshot taken before it ends, so the locks come first.
      {
        opening: `SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK TABLE ${projection.tables.join(', ')} IN ACCESS SHARE MODE`,
      },
    );
  }

  private async compose(
    sql: Sql,
    period: Period,
    limit: number,
    isBehind: boolean,
  ): Promise<ReconciliationReport> {
    const now = Date.now();
    const queries = new ReportQueries(sql, period);
    const counts = await queries.counts();
    if (limit === reportItems && !fits(counts))
      throw new Problem(
        422,
        'report-too-large',
        `The report would list over ${reportItems} payments, findings and other movements. Ask for a shorter period, or for view=summary.`,
      );
    const sources = await readCoverage(sql);
    const covered = merged(sources);
    const coverage = sources.flatMap((source) => {
      const part = overlapOf(source, period);
      return part ? { ...source, ...part } : [];
    });
    const evidence = {
      counts,
      gaps: gapsIn(period, covered),
      waiting: await countWaiting(sql, period),
      isBehind,
    };
    const { verdict, message } = verdictOf(evidence);
    const { payments, matched, outOfRegister, openFindings, movements } = counts;
    const isUnsure = evidence.gaps.length > 0 || evidence.waiting > 0 || isBehind;
    const goLive = await readGoLive(sql, this.settings);
    const closes = await queries.closes();
    return {
      verdict,
      message,
      basis: basisOf(coverage),
      account: accountOf(this.settings),
      environment: this.settings.paypalEnvironment,
      ...isoSpan(period),
      timeZone: period.timeZone,
      generatedAt: iso(now),
      goLive: iso(goLive),
      coverage: coverage.map(({ statesItsPeriod, ...source }) => ({ ...source, ...isoSpan(source) })),
      gaps: evidence.gaps.map((gap) => gapOf(gap, now)),
      outOfRegister: outOfRegister === 0 && isUnsure ? null : await queries.outOfRegister(limit, goLive),
      webhooks: webhooksOf(evidence),
      counts: { payments, matched, outOfRegister, openFindings, movements, waiting: evidence.waiting },
      ...(await readLists(queries, limit, covered)),
      totals: await queries.totals(),
      refusals: await queries.refusals(),
      closes,
      adjustments: (await readAdjustments(sql, closes, period, covered)).slice(0, limit),
    };
  }
}
