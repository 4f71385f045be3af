import { Controller, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { bytesOf } from '#service';
import { Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';

@Controller()
export class WebhooksController {
  constructor(private readonly upstreams: Upstreams) {}

  @Route({
    method: 'POST',
    path: '/webhooks/paypal',
    roles: 'public',
    summary: "Receive one of PayPal's webhooks",
    description:
      "It needs PayPal's signature, and is stored before the answer. 503 means that the signature could not be checked.",
    body: { 'application/json': null },
    replies: { 200: z.object({ id: z.string() }) },
  })
  receive(@Req() request: FastifyRequest): Promise<{ id: string }> {
    const headers = Object.fromEntries(
      Object.entries(request.headers).filter(([name]) => name.startsWith('paypal-')),
    );
    return this.upstreams.call('reconciliation', {
      method: 'POST',
      path: '/webhooks/paypal',
      headers,
      body: bytesOf(request),
      repeatable: true,
    });
  }
}
