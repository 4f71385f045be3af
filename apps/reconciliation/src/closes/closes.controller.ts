import { Body, Controller, Inject, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  actorOf,
  INTERNAL_ROUTES,
  ROUTES,
  type BodyOf,
  type Caller,
  type Page,
  type PeriodClose,
  type QueryOf,
  type ReconciliationReport,
} from '#contracts';
import { Database } from '#eventing';
import { CallerOf, Problem, Route, SETTINGS, type PageQuery } from '#service';
import { inAccountingZone, readPeriod } from '../periods.js';
import { sendReportFile } from '../reports/report-file.js';
import { ReportsService } from '../reports/reports.service.js';
import type { ReconciliationSettings } from '../settings.js';
import { readClosedReport } from '../reports/closed-periods.js';
import { ClosesService } from './closes.service.js';

@Controller()
export class ClosesController {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly closes: ClosesService,
    private readonly reports: ReportsService,
  ) {}

  /** The gateway adds the ledger's checkpoint. */
  @Route(INTERNAL_ROUTES.close)
  close(
    @Body() body: BodyOf<typeof INTERNAL_ROUTES.close>,
    @CallerOf() caller: Caller,
  ): Promise<PeriodClose> {
    const period = readPeriod(inAccountingZone(body, this.settings), Date.now());
    return this.closes.close(period, { ...body, by: actorOf(caller) });
  }

  @Route(ROUTES.closes.list)
  list(@Query() query: PageQuery): Promise<Page<PeriodClose>> {
    return this.closes.list(query);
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
}
