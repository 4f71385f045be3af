import { Controller, Inject, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES, type QueryOf, type ReconciliationSetup, type SyncResult } from '#contracts';
import { Database } from '#eventing';
import { inAccountingZone, readGivenPeriod, readPeriod, Route, SETTINGS, type PeriodQuery } from '#service';
import { MatchingWorker } from '../matching/matching.worker.js';
import { SearchService } from '../search/search.service.js';
import type { ReconciliationSettings } from '../settings.js';
import { iso } from '../spans.js';
import { searchedSpans } from '../store/progress.js';
import { countWaiting } from '../store/queue.js';
import { sendReportFile } from './report-file.js';
import { ReportsService } from './reports.service.js';

const SYNC_SETTLE_MS = 60_000;

@Controller()
export class ReportsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly reports: ReportsService,
    private readonly search: SearchService,
    private readonly matching: MatchingWorker,
  ) {}

  /** A file is always whole: nothing in it could say that its lists were cut short. */
  @Route(ROUTES.reconciliation.report)
  async report(
    @Query() query: QueryOf<typeof ROUTES.reconciliation.report>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { format = 'json', view = 'full' } = query;
    const period = readPeriod(inAccountingZone(query, this.settings), Date.now());
    await this.reports.withReport(period, format === 'json' ? view : 'full', async (report) => {
      reply.header('outlay-verdict', report.verdict);
      if (format === 'json') reply.send(report);
      else await sendReportFile(reply, report, format);
    });
  }

  @Route(ROUTES.reconciliation.setup)
  setup(): ReconciliationSetup {
    return { timeZone: this.settings.accountingZone ?? null };
  }

  @Route(ROUTES.reconciliation.sync)
  async sync(@Query() query: PeriodQuery): Promise<Omit<SyncResult, 'webhooksResent'>> {
    const [zoned, now] = [inAccountingZone(query, this.settings), Date.now()];
    const named = readGivenPeriod(zoned, now);
    // A report without a period is of this month, so that is what the person is looking at.
    const reading = await (named ? this.search.read(named) : this.search.readDue([readPeriod(zoned, now)]));
    await this.matching.settle(SYNC_SETTLE_MS);
    const end = (await searchedSpans(this.database)).at(-1)?.to;
    const waiting = await countWaiting(this.database, { from: 0, to: end ?? 0 });
    return { ...reading, coveredUntil: end === undefined ? null : iso(end), waiting };
  }
}
