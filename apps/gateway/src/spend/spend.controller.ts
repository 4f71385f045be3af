import { Controller, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { API, pathOf } from '#api';
import { ROUTES, SLOW, type QueryOf, type ReconciliationSetup } from '#contracts';
import { inAccountingZone, Route } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

@Controller()
export class SpendController {
  constructor(private readonly upstreams: UpstreamsService) {}

  /** Its months must be the journal's, and only `reconciliation` knows the accounting zone. */
  @Route(ROUTES.spend.report)
  async report(
    @Query() given: QueryOf<typeof ROUTES.spend.report>,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const setup =
      given.timeZone === undefined
        ? await this.upstreams.ask<ReconciliationSetup>('reconciliation', ROUTES.reconciliation.setup, {
            caller: request.caller,
          })
        : undefined;
    const query = inAccountingZone(given, { accountingZone: setup?.timeZone ?? undefined });
    await this.upstreams.forward('mandate-policy', request, reply, {
      path: pathOf(API.spend.report({ query })),
      ...SLOW,
    });
  }
}
