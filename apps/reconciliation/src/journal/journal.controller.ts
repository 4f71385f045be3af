import { Controller, Inject, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES, type QueryOf } from '#contracts';
import { attachment, inAccountingZone, readPeriod, Route, SETTINGS } from '#service';
import { FILE_FORMATS } from '#sheets';
import type { ReconciliationSettings } from '../settings.js';
import { contentOf } from './journal-content.js';
import { JournalService } from './journal.service.js';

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
    return this.journal.write(
      period,
      (journal) => contentOf(journal, isSummary ? 'summary' : format),
      (content, headers, bytes) =>
        reply
          .type(format === 'json' ? 'application/json' : FILE_FORMATS[format].type)
          .headers({
            ...headers,
            'content-disposition': attachment('journal', period, format),
            // Node's own HTTP client slows to a crawl on a large body that comes in small chunks.
            'content-length': bytes,
          })
          .send(content),
    );
  }
}
