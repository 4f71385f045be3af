import { Body, Controller, Param, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  ROUTES,
  type Caller,
  type Document,
  type DocumentReference,
  type QueryOf,
  type ReasonBody,
} from '#contracts';
import { CallerOf, Route, whenCallerLeaves } from '#service';
import { documentFileName } from '#words';
import { DocumentsService } from './documents.service.js';

@Controller()
export class DocumentsController {
  constructor(private readonly documents: DocumentsService) {}

  @Route(ROUTES.documents.add)
  async add(
    @Query() { agent }: QueryOf<typeof ROUTES.documents.add>,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { document, isNew } = await this.documents.add(request.raw, agent, caller, whenCallerLeaves(reply));
    await reply.code(isNew ? 201 : 200).send(document);
  }

  @Route(ROUTES.documents.get)
  get(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Document> {
    return this.documents.get(id, caller);
  }

  /** Never under its own type: a browser would run a page or a PDF in the console's origin. */
  @Route(ROUTES.documents.file)
  async file(@Param('id') id: string, @CallerOf() caller: Caller, @Res() reply: FastifyReply): Promise<void> {
    const { document, bytes } = await this.documents.file(id, caller);
    await reply
      .type('application/octet-stream')
      .header('content-disposition', `attachment; filename="${documentFileName(document.id, document)}"`)
      .header('x-content-type-options', 'nosniff')
      .header('content-security-policy', "sandbox; default-src 'none'")
      .send(bytes);
  }

  @Route(ROUTES.documents.erase)
  erase(
    @Param('id') id: string,
    @Body() { reason }: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<DocumentReference> {
    return this.documents.erase(id, reason, caller);
  }
}
