import { randomBytes } from 'node:crypto';
import { Controller, Get, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { actorOf, type Caller, type Page, type PeriodClose, type ReconciliationReport } from '#contracts';
import { Database, Journal } from '#eventing';
import { CallerOf, JsonBody, Problem, type PageQuery } from '#service';
import { canonicalJson, sha256Hex } from '#signing';
import { readPeriod, type Period, type PeriodQuery } from '../periods.js';
import { newestFirst } from '../store/lists.js';
import { ReportQueries } from './report-queries.js';
import { readClosedReport, Reporter } from './reporter.js';

const STREAM = 'closes';

@Controller()
export class ClosesController {
  constructor(
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly reporter: Reporter,
  ) {}

  /** The gateway adds the ledger's checkpoint. Any verdict can be closed, and is recorded as it is. */
  @Post('internal/closes')
  async close(
    @JsonBody() body: PeriodQuery & { checkpoint: string },
    @CallerOf() caller: Caller,
  ): Promise<PeriodClose> {
    const period = readPeriod(body, Date.now());
    if (period.to > Date.now()) throw Problem.conflict('This period has not ended yet.');
    return this.reporter.withReport(period, 'full', (report) =>
      this.record(period, report, body.checkpoint, caller),
    );
  }

  private async record(
    period: Period,
    report: ReconciliationReport,
    checkpoint: string,
    caller: Caller,
  ): Promise<PeriodClose> {
    const text = canonicalJson(report);
    const { from, to, timeZone, verdict } = report;
    const closeId = `cls-${randomBytes(12).toString('hex')}`;
    const facts = {
      from,
      to,
      timeZone,
      verdict,
      reportHash: sha256Hex(text),
      checkpoint,
      by: actorOf(caller),
    };
    const time = new Date();
    await this.database.transaction(async (tx) => {
      await this.journal.lock(tx, [STREAM]);
      const [earlier] = await new ReportQueries(tx, period).closes();
      if (earlier)
        throw Problem.conflict(
          `${earlier.from} to ${earlier.to} is closed already. What came later shows as adjustments in its report.`,
        );
      await this.journal.record(tx, [
        { type: 'outlay.period.closed.v1', stream: STREAM, time, data: { closeId, ...facts } },
      ]);
      await tx.query('INSERT INTO closed_reports VALUES ($1, $2)', [closeId, text]);
    });
    return { id: closeId, ...facts, closedAt: time.toISOString() };
  }

  @Get('v1/reconciliation/closes')
  list(@Query() query: PageQuery): Promise<Page<PeriodClose>> {
    const listing = { select: 'SELECT view AS item FROM closes', timeColumn: 'from_at', idColumn: 'id' };
    return newestFirst<PeriodClose>(this.database, { ...listing, timeOf: (close) => close.from }, query);
  }

  @Get('v1/reconciliation/closes/:id/report')
  async report(@Param('id') id: string, @Res() reply: FastifyReply): Promise<void> {
    const text = await readClosedReport(this.database, id);
    if (text === undefined)
      throw Problem.notFound('There is no close with this id, or a restore lost its report.');
    reply.type('application/json').send(text);
  }
}
