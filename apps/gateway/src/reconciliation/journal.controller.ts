import { Controller, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { INTERNAL_ROUTES, ROUTES, SLOW, type Caller } from '#contracts';
import { CallerOf, Route } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

const { paymentsWithoutDetails, readProposalDetails, addProposalDetails } = INTERNAL_ROUTES;

@Controller()
export class JournalController {
  constructor(private readonly upstreams: UpstreamsService) {}

  @Route(ROUTES.reconciliation.journal)
  async download(
    @Query() query: Record<string, string>,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.bringDetails(query, caller);
    await this.upstreams.forward('reconciliation', request, reply, SLOW);
  }

  /** For payments that release 1 stored. It is done once for each. */
  private async bringDetails(query: Record<string, string>, caller: Caller): Promise<void> {
    const post = { method: 'POST', caller, repeatable: true } as const;
    for (let after = ''; ;) {
      const path: string = `${paymentsWithoutDetails.path}?${new URLSearchParams({ ...query, after }).toString()}`;
      const { ids } = await this.upstreams.call<{ ids: string[] }>('reconciliation', {
        method: 'GET',
        path,
        caller,
      });
      if (ids.length === 0) return;
      after = ids.at(-1) ?? '';
      const body = await this.upstreams.call('mandate-policy', {
        ...post,
        path: readProposalDetails.path,
        body: { ids },
      });
      await this.upstreams.call('reconciliation', { ...post, path: addProposalDetails.path, body });
    }
  }
}
