import { Controller, Get, HttpCode, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { DateTime } from 'luxon';
import type { SyncResult } from '#contracts';
import { Database } from '#eventing';
import { Matcher } from '../matching/matcher.js';
import { readGivenPeriod, readPeriod, type Period, type PeriodQuery } from '../periods.js';
import { Searcher } from '../search/searcher.js';
import { iso } from '../spans.js';
import { searchedSpans } from '../store/progress.js';
import { countWaiting } from '../store/queue.js';
import { toCsv } from './csv.js';
import { Reporter } from './reporter.js';
import { sheetsOf } from './sheets.js';
import { toXlsx } from './xlsx.js';

interface ReportQuery extends PeriodQuery {
  readonly format?: 'json' | 'csv' | 'xlsx';
  readonly view?: 'full' | 'summary';
}

const SYNC_SETTLE_MS = 60_000;

const FILES = {
  csv: { type: 'text/csv; charset=utf-8', write: toCsv },
  xlsx: { type: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet', write: toXlsx },
};

function nameOf({ from, to, timeZone }: Period): string {
  const days = [from, to - 1].map((at) => DateTime.fromMillis(at, { zone: timeZone }).toISODate());
  return `reconciliation-${days.join('-to-')}`;
}

@Controller('v1/reconciliation')
export class ReportsController {
  constructor(
    private readonly database: Database,
    private readonly reporter: Reporter,
    private readonly searcher: Searcher,
    private readonly matcher: Matcher,
  ) {}

  /** A file is always whole: nothing in it could say that its lists were cut short. */
  @Get()
  async report(@Query() query: ReportQuery, @Res() reply: FastifyReply): Promise<void> {
    const { format = 'json', view = 'full' } = query;
    const period = readPeriod(query, Date.now());
    await this.reporter.withReport(period, format === 'json' ? view : 'full', async (report) => {
      reply.header('outlay-verdict', report.verdict);
      if (format === 'json') return void reply.send(report);
      const { type, write } = FILES[format];
      const bytes = await write(sheetsOf(report));
      reply
        .type(type)
        .header('content-disposition', `attachment; filename="${nameOf(period)}.${format}"`)
        .send(bytes);
    });
  }

  @Post('sync')
  @HttpCode(200)
  async sync(@Query() query: PeriodQuery): Promise<Omit<SyncResult, 'webhooksResent'>> {
    const reading = await this.searcher.read(readGivenPeriod(query, Date.now()));
    await this.matcher.settle(SYNC_SETTLE_MS);
    const end = (await searchedSpans(this.database)).at(-1)?.to;
    const waiting = await countWaiting(this.database, { from: 0, to: end ?? 0 });
    return { ...reading, coveredUntil: end === undefined ? null : iso(end), waiting };
  }
}
