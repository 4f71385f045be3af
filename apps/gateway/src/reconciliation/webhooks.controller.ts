import { Controller, Req, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Counter } from 'prom-client';
import { ROUTES } from '#contracts';
import { bytesOf, Metrics, Problem, Route } from '#service';
import { Pacer } from '../access/pacer.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

const { path } = ROUTES.webhooks.receive;
const SIGNATURE_HEADERS = ['transmission-id', 'transmission-time', 'transmission-sig', 'cert-url'];

@Controller()
export class WebhooksController implements OnModuleInit {
  private readonly refused: Counter<'reason'>;
  /** Each refusal closes a connection, and a sender that opens the next at once would keep the thread busy. */
  private readonly refusals = new Pacer({ perSecond: 200, burst: 200, longestWaitMs: 10_000 });

  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly host: HttpAdapterHost,
    metrics: Metrics,
  ) {
    this.refused = metrics.counter('outlay_webhooks_refused_total', 'Webhook deliveries that were refused.', [
      'reason',
    ]);
  }

  /** Anyone can call this route, so what cannot be signed is refused before its body is read. */
  onModuleInit(): void {
    this.host.httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('onRequest', ({ routeOptions, headers }, reply, next) => {
        if (routeOptions.url !== path || SIGNATURE_HEADERS.every((name) => headers[`paypal-${name}`]))
          return next();
        this.refused.inc({ reason: 'headers' });
        reply.header('connection', 'close');
        const refusal = new Problem(400, 'webhook-refused', "The delivery lacks PayPal's signature headers.");
        setTimeout(next, this.refusals.book('anyone', 1, performance.now()) ?? 0, refusal);
      });
  }

  @Route(ROUTES.webhooks.receive)
  receive(@Req() request: FastifyRequest): Promise<{ id: string }> {
    const headers = Object.fromEntries(
      Object.entries(request.headers).filter(([name]) => name.startsWith('paypal-')),
    );
    return this.upstreams.call('reconciliation', {
      method: 'POST',
      path,
      headers,
      body: bytesOf(request),
      repeatable: true,
    });
  }
}
