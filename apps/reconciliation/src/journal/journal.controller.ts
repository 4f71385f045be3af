import { Controller, Inject, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES, type JournalBalance, type QueryOf } from '#contracts';
import { Route, SETTINGS } from '#service';
import { FILE_FORMATS } from '#sheets';
import { attachment, inAccountingZone, readPeriod } from '../periods.js';
import type { ReconciliationSettings } from '../settings.js';
import { JournalService } from './journal.service.js';

const DIFFERENCES_IN_HEADER = 10;

const differencesIn = ({ checks }: JournalBalance): string =>
  checks
    .filter(({ change, net }) => change !== net)
    .slice(0, DIFFERENCES_IN_HEADER)
    .map(({ difference, currency }) => `${difference} ${currency}`)
    .join(', ');

@Controller()
export class JournalController {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly journal: JournalService,
  ) {}

  @Route(ROUTES.reconciliation.journal)
  download(
    @Query() query: QueryOf<typeof ROUTES.reconciliation.journal>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { format = 'json' } = query;
    const period = readPeriod(inAccountingZone(query, this.settings), Date.now());
    const isSummary = format === 'json' && query.view === 'summary';
    return this.journal.withJournal(period, isSummary ? 'summary' : format, async (facts, content) => {
      await reply
        .type(format === 'json' ? 'application/json' : FILE_FORMATS[format].type)
        .headers({
          'content-disposition': attachment('journal', period, format),
          // Node's own HTTP client slows to a crawl on a large body that comes in small chunks.
          'content-length': facts.bytes,
          'outlay-verdict': facts.verdict,
          'outlay-gaps': facts.gaps,
          'outlay-unknown-fees': facts.unknownFees,
          'outlay-file-only-rows': facts.fileOnlyRows,
          'outlay-balance': facts.balance.result,
          'outlay-balance-differences': differencesIn(facts.balance),
        })
        .send(content);
    });
  }
}
