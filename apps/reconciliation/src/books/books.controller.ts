import { buffer } from 'node:stream/consumers';
import { Body, Controller, Inject, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  INTERNAL_ROUTES,
  ROUTES,
  type AccountMapping,
  type Accounts,
  type BodyOf,
  type BooksWithDocuments,
  type Caller,
} from '#contracts';
import { attachmentOf, CallerOf, fileNameFor, inAccountingZone, readPeriod, Route, SETTINGS } from '#service';
import { JournalService } from '../journal/journal.service.js';
import type { ReconciliationSettings } from '../settings.js';
import { AccountsService } from './accounts.service.js';
import { BooksFile } from './books-file.js';
import { LAYOUT_DEFINITIONS } from './layouts.js';

@Controller()
export class BooksController {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly accounts: AccountsService,
    private readonly journal: JournalService,
  ) {}

  @Route(ROUTES.accounts.read)
  read(): Promise<Accounts> {
    return this.accounts.read();
  }

  @Route(ROUTES.accounts.set)
  set(@Body() mapping: AccountMapping, @CallerOf() caller: Caller): Promise<Accounts> {
    return this.accounts.set(mapping, caller);
  }

  @Route(INTERNAL_ROUTES.books)
  async download(
    @Body()
    { layout, currency, withDocuments, accounts, groups, ...query }: BodyOf<typeof INTERNAL_ROUTES.books>,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const period = readPeriod(inAccountingZone(query, this.settings), Date.now());
    const members = new Map(groups.map(({ name, payeeIds }) => [name, new Set(payeeIds)]));
    const file = new BooksFile({ layout, period, currency, withDocuments, accounts, groups: members });
    const { type, extension } = LAYOUT_DEFINITIONS[layout];
    // DATEV lists only files that begin so.
    const name = [layout === 'datev' ? 'EXTF_paypal' : `paypal-${layout}`, currency ?? []].flat().join('-');
    const fileName = fileNameFor(name, period, extension);
    await this.journal.write(
      period,
      ({ movements }) => file.contentOf(movements),
      async (content, facts, bytes) => {
        const headers = { ...facts, ...file.headers };
        if (withDocuments) {
          const base64 = (await buffer(content)).toString('base64');
          return reply.send({
            fileName,
            base64,
            headers,
            documents: file.documents,
          } satisfies BooksWithDocuments);
        }
        const download = { 'content-disposition': attachmentOf(fileName), 'content-length': bytes };
        return reply
          .type(type)
          .headers({ ...headers, ...download })
          .send(content);
      },
    );
  }
}
