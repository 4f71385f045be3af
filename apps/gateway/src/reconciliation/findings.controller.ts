import { Controller, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Finding, FINDING_KINDS, FINDING_STATUSES, LIMITS, pageOf } from '#contracts';
import { JsonBody } from '#service';
import { ChoiceField, PageQueryDto, TextField } from '../http/fields.js';
import { READERS, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';
import { FINANCE } from './common.js';

class FindingQueryDto extends PageQueryDto {
  @ChoiceField(FINDING_STATUSES, { optional: true })
  status?: string;

  @ChoiceField(FINDING_KINDS, { optional: true })
  kind?: string;
}

class ExplanationDto {
  @TextField({ max: LIMITS.noteChars, description: 'Kept in the ledger for good.' })
  note!: string;
}

const PATH = '/v1/reconciliation/findings';

@Controller()
export class FindingsController {
  constructor(private readonly upstreams: Upstreams) {}

  @Route({
    method: 'GET',
    path: PATH,
    roles: READERS,
    summary: 'List findings, newest first',
    replies: { 200: pageOf(Finding) },
  })
  list(
    @Query() _query: FindingQueryDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('reconciliation', request, reply);
  }

  @Route({
    method: 'GET',
    path: `${PATH}/:id`,
    roles: READERS,
    summary: 'Read a finding',
    replies: { 200: Finding },
  })
  read(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('reconciliation', request, reply);
  }

  @Route({
    method: 'POST',
    path: `${PATH}/:id/explain`,
    roles: FINANCE,
    summary: 'Explain a finding',
    description: 'An explained out-of-register payment stays listed, and its period stays `discrepancies`.',
    body: ExplanationDto,
    replies: { 200: Finding },
  })
  explain(
    @JsonBody() _body: ExplanationDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('reconciliation', request, reply);
  }
}
