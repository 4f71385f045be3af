import { Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { DOCUMENT_TOO_LARGE, LIMITS, ROUTES } from '#contracts';
import { Problem, Route, whenCallerLeaves } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

@Controller()
export class DocumentsController {
  constructor(private readonly upstreams: UpstreamsService) {}

  @Route(ROUTES.documents.add)
  add(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    if (Number(request.headers['content-length']) > LIMITS.documentBytes)
      throw Problem.tooLarge(DOCUMENT_TOO_LARGE);
    return this.upstreams.forwardStream('mandate-policy', request, reply, {
      signal: whenCallerLeaves(reply),
    });
  }
}
