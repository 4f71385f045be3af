import { Readable } from 'node:stream';
import { Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { RECONCILIATION_LIMITS, ROUTES, SLOW, STATEMENT_TOO_LARGE } from '#contracts';
import { Problem, Route, whenCallerLeaves } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

@Controller()
export class StatementsController {
  constructor(private readonly upstreams: UpstreamsService) {}

  @Route(ROUTES.statements.import)
  import(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.forwardFile(request, reply);
  }

  @Route(ROUTES.statements.preview)
  preview(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.forwardFile(request, reply);
  }

  private async forwardFile(request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const { 'content-length': length, 'content-type': type = '' } = request.headers;
    if (Number(length) > RECONCILIATION_LIMITS.statementBytes) throw Problem.tooLarge(STATEMENT_TOO_LARGE);
    if (type.startsWith('multipart/'))
      throw Problem.invalidField(
        'body',
        "is a form; send the file's bytes, as curl --data-binary @FILE does",
      );
    // An early refusal ends the upstream's copy. The caller's connection must outlive that, to hear it.
    const body = Readable.from(request.raw.iterator({ destroyOnReturn: false }), { objectMode: false });
    body.once('close', () => request.raw.resume());
    const signal = whenCallerLeaves(reply);
    await this.upstreams.forward('reconciliation', request, reply, { body, signal, ...SLOW });
  }
}
