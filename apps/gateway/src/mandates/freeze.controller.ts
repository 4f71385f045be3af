import { Controller, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Freeze } from '#contracts';
import { JsonBody } from '#service';
import { ReasonDto } from '../http/fields.js';
import { ADMIN, READERS, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';

const SWITCH = { method: 'POST', roles: ADMIN, body: ReasonDto, replies: { 200: Freeze } } as const;

@Controller()
export class FreezeController {
  constructor(private readonly upstreams: Upstreams) {}

  @Route({
    method: 'GET',
    path: '/v1/freeze',
    roles: READERS,
    summary: 'Whether all spending is frozen',
    replies: { 200: Freeze },
  })
  read(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({ ...SWITCH, path: '/v1/freeze', summary: 'Freeze all spending' })
  freeze(
    @JsonBody() _body: ReasonDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply, { repeatable: true });
  }

  @Route({ ...SWITCH, path: '/v1/unfreeze', summary: 'Lift the freeze' })
  unfreeze(
    @JsonBody() _body: ReasonDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }
}
