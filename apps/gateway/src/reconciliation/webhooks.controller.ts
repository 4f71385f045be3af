import { Controller, Req, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Counter } from 'prom-client';
import {
  INTERNAL_ROUTES,
  LIMITS,
  ROUTES,
  transmissionOf,
  type DeliveryResult,
  type SignedDelivery,
  type Transmission,
} from '#contracts';
import { bytesOf, Metrics, OwnBatches, Problem, Route } from '#service';
import { Pacer } from '../access/pacer.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

const { path } = ROUTES.webhooks.receive;
const MAX_WAITING = 5_000;

@Controller()
export class WebhooksController implements OnModuleInit {
  private readonly refused: Counter<'reason'>;
  /** Each refusal closes a connection, and a sender that opens the next at once would keep the thread busy. */
  private readonly refusals = new Pacer({ perSecond: 200, burst: 200, longestWaitMs: 10_000 });
  /** By certificate, so that waiting for a made-up one holds up no delivery of PayPal's. */
  private readonly deliveries = new OwnBatches<SignedDelivery, DeliveryResult>({
    run: (body) =>
      this.upstreams.ask('reconciliation', INTERNAL_ROUTES.takeDeliveries, { body, repeatable: true }),
    maxBatch: 256,
    gatherMs: 10,
    weight: { of: ({ body }) => body.length, maxPerBatch: LIMITS.bodyBytes },
  });

  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly host: HttpAdapterHost,
    metrics: Metrics,
  ) {
    this.refused = metrics.counter('outlay_webhooks_refused_total', 'Webhook deliveries that were refused.', [
      'reason',
    ]);
    this.refused.inc({ reason: 'headers' }, 0);
  }

  /** Anyone can call this route, so what cannot be signed is refused before its body is read. */
  onModuleInit(): void {
    this.host.httpAdapter
      .getInstance<FastifyInstance>()
      .addHook('onRequest', ({ routeOptions, headers }, reply, next) => {
        if (routeOptions.url !== path || transmissionOf(headers)) return next();
        this.refused.inc({ reason: 'headers' });
        reply.header('connection', 'close');
        const refusal = new Problem(400, 'webhook-refused', "The delivery lacks PayPal's signature headers.");
        setTimeout(next, this.refusals.book('anyone', 1, performance.now()) ?? 0, refusal);
      });
  }

  @Route(ROUTES.webhooks.receive)
  async receive(@Req() request: FastifyRequest): Promise<{ id: string }> {
    const transmission = transmissionOf(request.headers) as Transmission;
    const { certificateUrl } = transmission;
    if (this.deliveries.waitingIn(certificateUrl).jobs >= MAX_WAITING)
      throw Problem.unavailable('Too many webhooks are waiting.');
    const body = bytesOf(request).toString('base64');
    const result = await this.deliveries.submit({ ...transmission, body }, certificateUrl);
    if ('refused' in result) throw new Problem(400, 'webhook-refused', result.refused);
    return result;
  }
}
