import { Controller, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { pageOf, PeriodClose, ReconciliationReport, type Caller } from '#contracts';
import { CallerOf, JsonBody } from '#service';
import { PageQueryDto, TextField } from '../http/fields.js';
import { READERS, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';
import { FINANCE, FROM, SLOW, TimeZoneDto, TO } from './common.js';

class CloseDto extends TimeZoneDto {
  @TextField({ description: FROM })
  from!: string;

  @TextField({ description: TO })
  to!: string;
}

const PATH = '/v1/reconciliation/closes';

@Controller()
export class ClosesController {
  constructor(private readonly upstreams: Upstreams) {}

  @Route({
    method: 'POST',
    path: PATH,
    roles: FINANCE,
    summary: "Close a period: chain its report's hash with the ledger's checkpoint",
    description:
      'What arrives later shows as adjustments. 409 means that the period has not ended, or overlaps a closed one.',
    body: CloseDto,
    replies: { 201: PeriodClose },
  })
  async close(@JsonBody() period: CloseDto, @CallerOf() caller: Caller): Promise<PeriodClose> {
    const checkpoint = await this.upstreams.text('ledger', {
      method: 'GET',
      path: '/v1/ledger/checkpoint',
      caller,
    });
    const body = { ...period, checkpoint };
    return this.upstreams.call('reconciliation', {
      method: 'POST',
      path: '/internal/closes',
      caller,
      body,
      ...SLOW,
    });
  }

  @Route({
    method: 'GET',
    path: PATH,
    roles: READERS,
    summary: 'List closed periods, newest first',
    replies: { 200: pageOf(PeriodClose) },
  })
  list(
    @Query() _query: PageQueryDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('reconciliation', request, reply);
  }

  @Route({
    method: 'GET',
    path: `${PATH}/:id/report`,
    roles: READERS,
    summary: 'The report that closed a period, as the bytes that were hashed',
    replies: { 200: ReconciliationReport },
  })
  report(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('reconciliation', request, reply);
  }
}
