import { Readable } from 'node:stream';
import { Controller, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  DATE_ORDERS,
  LIMITS,
  pageOf,
  RECONCILIATION_LIMITS,
  Statement,
  STATEMENT_TOO_LARGE,
} from '#contracts';
import { JsonBody, Problem } from '#service';
import { ChoiceField, PageQueryDto, TextField } from '../http/fields.js';
import { READERS, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';
import { FINANCE, PeriodDto, SLOW } from './common.js';

class ImportQueryDto extends PeriodDto {
  @ChoiceField(['true', 'false'], {
    optional: true,
    description: 'Declares that the file holds all activity of the account from `from` to `to`.',
  })
  complete?: string;

  @ChoiceField(DATE_ORDERS, { optional: true, description: 'For a file whose dates can be read both ways.' })
  dateOrder?: string;

  @TextField({ optional: true, max: 255, description: "The file's name, for lists." })
  name?: string;
}

class WithdrawalDto {
  @TextField({ max: LIMITS.noteChars, description: 'Kept in the ledger for good.' })
  reason!: string;
}

const PATH = '/v1/statements';

@Controller()
export class StatementsController {
  constructor(private readonly upstreams: Upstreams) {}

  @Route({
    method: 'POST',
    path: PATH,
    roles: FINANCE,
    summary: "Import one of PayPal's statements, activity downloads or reports",
    description:
      "The body is the file's bytes. 200 means that it was imported before, and 422 that it cannot be used.",
    body: { 'application/octet-stream': null },
    replies: { 200: Statement, 201: Statement },
  })
  async import(
    @Query() _query: ImportQueryDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { 'content-length': length, 'content-type': type = '' } = request.headers;
    if (Number(length) > RECONCILIATION_LIMITS.statementBytes) throw Problem.tooLarge(STATEMENT_TOO_LARGE);
    if (type.startsWith('multipart/'))
      throw Problem.invalid([
        { field: 'body', message: "is a form; send the file's bytes, as curl --data-binary @FILE does" },
      ]);
    // An early refusal ends the upstream's copy. The caller's connection must outlive that, to hear it.
    const body = Readable.from(request.raw.iterator({ destroyOnReturn: false }), { objectMode: false });
    body.once('close', () => request.raw.resume());
    await this.upstreams.forward('reconciliation', request, reply, { body, ...SLOW });
  }

  @Route({
    method: 'GET',
    path: PATH,
    roles: READERS,
    summary: 'List statements, newest first',
    replies: { 200: pageOf(Statement) },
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
    path: `${PATH}/:id`,
    roles: READERS,
    summary: 'Read a statement',
    replies: { 200: Statement },
  })
  read(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('reconciliation', request, reply);
  }

  @Route({
    method: 'POST',
    path: `${PATH}/:id/withdraw`,
    roles: FINANCE,
    summary: 'Withdraw a wrong import',
    description:
      'Its coverage ends, and findings that rested on it alone close. The ledger keeps the import and the withdrawal.',
    body: WithdrawalDto,
    replies: { 200: Statement },
  })
  withdraw(
    @JsonBody() _body: WithdrawalDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('reconciliation', request, reply, { repeatable: true, ...SLOW });
  }
}
