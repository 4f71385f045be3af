import { randomBytes } from 'node:crypto';
import { Body, Controller, Inject, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  actorOf,
  INTERNAL_ROUTES,
  ROUTES,
  type Actor,
  type BodyOf,
  type Caller,
  type Page,
  type PeriodClose,
  type QueryOf,
  type ReconciliationReport,
} from '#contracts';
import { Database, EventStore } from '#eventing';
import {
  CallerOf,
  inAccountingZone,
  Paging,
  Problem,
  readPeriod,
  Route,
  SETTINGS,
  type PageQuery,
} from '#service';
import { canonicalJson, sha256Hex } from '#signing';
import { sendReportFile } from '../reports/report-file.js';
import { ReportQueries } from '../reports/report-queries.js';
import { ReportsService } from '../reports/reports.service.js';
import type { Snapshot } from '../reports/snapshot.js';
import { SnapshotsService } from '../reports/snapshots.service.js';
import { verdictOf } from '../reports/verdict.js';
import type { ReconciliationSettings } from '../settings.js';
import { gapsIn, isoSpan, spanOf } from '../spans.js';
import { TIME_AND_ID } from '../store/lists.js';
import { readAdjustments, viewOfClose } from '../reports/close-check.js';
import {
  readClosedPeriods,
  readClosedReport,
  storeClosedReport,
  type ClosedPeriods,
  type StoredClose,
} from '../reports/closed-periods.js';

const STREAM = 'closes';

type CloseRequest = BodyOf<typeof INTERNAL_ROUTES.close>;

const keyOf = ({ from, id }: StoredClose): string => `${Date.parse(from)} ${id}`;

/**
 * The close that this one takes the place of. Only a request with `expectedVerdict` can, so that a program which counts
 * on a 409 for a closed period still gets it.
 */
function replacedBy(
  report: ReconciliationReport,
  closed: ClosedPeriods,
  { expectedVerdict }: CloseRequest,
): string | undefined {
  const earlier = closed.overlapping(spanOf(report)).find((close) => !closed.successorOf(close));
  if (!earlier) return undefined;
  const isOpenAgain =
    earlier.from === report.from &&
    earlier.to === report.to &&
    report.closes.some(({ id, stands }) => id === earlier.id && !stands);
  if (isOpenAgain && expectedVerdict) return earlier.id;
  const advice = isOpenAgain
    ? 'That close no longer stands. To close the period again, give expectedVerdict.'
    : 'What comes later shows as adjustments in its report, and then that same period can be closed again.';
  throw Problem.conflict(`${earlier.from} to ${earlier.to} is closed already. ${advice}`);
}

@Controller()
export class ClosesController {
  /** Comparing a period with its report is slow, and most closes do not change. */
  private readonly counted = new Map<string, { digest: string; adjustments: number | undefined }>();

  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly reports: ReportsService,
    private readonly snapshots: SnapshotsService,
  ) {}

  /** Any verdict can be closed, and is recorded as it is. The gateway adds the ledger's checkpoint. */
  @Route(INTERNAL_ROUTES.close)
  close(@Body() request: CloseRequest, @CallerOf() caller: Caller): Promise<PeriodClose> {
    const period = readPeriod(inAccountingZone(request, this.settings), Date.now());
    if (period.to > Date.now()) throw Problem.conflict('This period has not ended yet.');
    return this.reports.withReport(period, 'full', (report) => {
      const { expectedVerdict = report.verdict } = request;
      if (expectedVerdict === report.verdict) return this.record(report, request, actorOf(caller));
      throw Problem.conflict(
        `The verdict is ${report.verdict}, not ${expectedVerdict}, so nothing was closed. ${report.message}`,
      );
    });
  }

  @Route(ROUTES.closes.list)
  async list(@Query() query: PageQuery): Promise<Page<PeriodClose>> {
    const paging = new Paging(query, TIME_AND_ID);
    const closed = await readClosedPeriods(this.database);
    const newestFirst = closed.all.toReversed();
    const start = newestFirst.findIndex((close) => keyOf(close) === paging.after) + 1;
    const { items, next } = paging.page(newestFirst.slice(start), keyOf);
    if (items.length === 0) return { items: [], next };
    const check = async (snapshot: Snapshot): Promise<PeriodClose[]> => {
      const views: PeriodClose[] = [];
      for (const close of items) {
        const adjustments = closed.successorOf(close)
          ? undefined
          : await this.countAdjustments(snapshot, close);
        views.push(await viewOfClose(snapshot, closed, close, adjustments));
      }
      return views;
    };
    return { items: await this.reports.inTurn(() => this.snapshots.read(check)), next };
  }

  @Route(ROUTES.closes.report)
  report(
    @Param('id') id: string,
    @Query() { format = 'json' }: QueryOf<typeof ROUTES.closes.report>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.reports.inTurn(async () => {
      const text = await readClosedReport(this.database, id);
      if (text === undefined)
        throw Problem.notFound('There is no close with this id, or a restore lost its report.');
      if (format === 'json') reply.type('application/json').send(text);
      else await sendReportFile(reply, JSON.parse(text) as ReconciliationReport, format);
    });
  }

  private async countAdjustments(snapshot: Snapshot, close: StoredClose): Promise<number | undefined> {
    const span = spanOf(close);
    const digest = JSON.stringify([
      await new ReportQueries(snapshot.sql, span).digest(),
      gapsIn(span, snapshot.covered),
      verdictOf(await snapshot.evidenceFor(span)).verdict,
    ]);
    if (this.counted.get(close.id)?.digest !== digest)
      this.counted.set(close.id, { digest, adjustments: (await readAdjustments(snapshot, close))?.length });
    return this.counted.get(close.id)?.adjustments;
  }

  private record(report: ReconciliationReport, request: CloseRequest, by: Actor): Promise<PeriodClose> {
    const text = canonicalJson(report);
    const { from, to, timeZone, verdict } = report;
    const { checkpoint } = request;
    const closeId = `cls-${randomBytes(12).toString('hex')}`;
    return this.database.transaction(async (tx) => {
      await this.eventStore.lock(tx, [STREAM]);
      const replaces = replacedBy(report, await readClosedPeriods(tx), request);
      const facts = { from, to, timeZone, verdict, reportHash: sha256Hex(text), checkpoint, by, replaces };
      const time = new Date();
      await this.eventStore.record(tx, [
        { type: 'period.closed', stream: STREAM, time, data: { closeId, ...facts } },
      ]);
      await storeClosedReport(tx, closeId, text);
      const gap = (await readClosedPeriods(tx)).gapBefore(report);
      const state = { stands: true, verdictNow: verdict, adjustments: 0, gapBefore: gap && isoSpan(gap) };
      return { id: closeId, ...facts, closedAt: time.toISOString(), ...state };
    });
  }
}
