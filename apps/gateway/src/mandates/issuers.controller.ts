import { Controller, Req, Res } from '@nestjs/common';
import { IsDefined } from 'class-validator';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Issuer, IssuerPage } from '#contracts';
import { JsonBody } from '#service';
import { Field, TextField } from '../http/fields.js';
import { ADMIN, READERS, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';

class NewIssuerDto {
  @TextField({ description: "Part of each mandate's id. Keep it when the issuer's key is rotated." })
  name!: string;

  @Field({ oneOf: [{ type: 'string' }, { type: 'object' }] }, IsDefined(), {
    description: 'Ed25519 or P-256, as PEM or a JWK.',
  })
  publicKey: unknown;
}

@Controller()
export class IssuersController {
  constructor(private readonly upstreams: Upstreams) {}

  @Route({
    method: 'POST',
    path: '/v1/issuers',
    roles: ADMIN,
    summary: 'Trust a key to sign mandates',
    body: NewIssuerDto,
    replies: { 201: Issuer },
  })
  add(
    @JsonBody() _body: NewIssuerDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({
    method: 'GET',
    path: '/v1/issuers',
    roles: READERS,
    summary: 'List issuers',
    replies: { 200: IssuerPage },
  })
  list(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({
    method: 'POST',
    path: '/v1/issuers/:id/retire',
    roles: ADMIN,
    summary: 'Take no more mandates from a key',
    description: 'Mandates that it signed stay in force until they are revoked.',
    replies: { 200: Issuer },
  })
  retire(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }
}
