import { Controller, Get, HttpCode, Inject, Post, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Counter } from 'prom-client';
import { causeOf, Database } from '#eventing';
import { payPalConnectionOf } from '#paypal-client';
import { bytesOf, JsonBody, Logger, Metrics, Problem, SETTINGS } from '#service';
import { sha256Hex } from '#signing';
import type { ReconciliationSettings } from '../settings.js';
import { readDelivery } from './delivery.js';
import { download } from './download.js';
import { REFUSALS, transmissionOf, WebhookVerifier, type Refusal } from './verifier.js';
import { WebhookStore } from './webhook-store.js';

const REASONS: Readonly<Record<Refusal, string>> = {
  headers: "The delivery lacks PayPal's signature headers.",
  certificate: "The delivery names a certificate that is not PayPal's, or is out of date.",
  signature: 'The signature does not fit the body and OUTLAY_PAYPAL_WEBHOOK_ID.',
  replay: 'This transmission was received before with another body.',
  body: 'The body is not a PayPal event.',
};

@Controller()
export class WebhooksController {
  private readonly verifier: WebhookVerifier;
  private readonly refused: Counter<'reason'>;

  constructor(
    @Inject(SETTINGS) settings: ReconciliationSettings,
    private readonly database: Database,
    private readonly webhooks: WebhookStore,
    private readonly logger: Logger,
    metrics: Metrics,
  ) {
    const { environment, baseUrl } = payPalConnectionOf(settings);
    this.verifier = new WebhookVerifier({
      environment,
      baseUrl,
      webhookId: settings.webhookId,
      authorities: settings.webhookAuthorities ?? [],
      download: (url) => download(url, environment !== 'simulator'),
      now: Date.now,
    });
    this.refused = metrics.counter('outlay_webhooks_refused_total', 'Webhook deliveries that were refused.', [
      'reason',
    ]);
    for (const reason of REFUSALS) this.refused.inc({ reason }, 0);
  }

  @Post('webhooks/paypal')
  @HttpCode(200)
  async receive(@Req() request: FastifyRequest): Promise<{ id: string }> {
    const body = bytesOf(request);
    const transmission = transmissionOf(request.headers) ?? this.refuse('headers');
    const refusal = await this.verifier.refusalOf(body, transmission).catch((error: unknown) => {
      this.logger.warn({ cause: causeOf(error) }, "PayPal's certificate could not be fetched");
      throw Problem.unavailable('The signature cannot be checked now. Send the delivery again.');
    });
    if (refusal) this.refuse(refusal);
    const delivery = readDelivery(body, new Date().toISOString()) ?? this.refuse('body');
    const hashes = { bodyHash: sha256Hex(body), transmissionHash: sha256Hex(transmission.id) };
    if ((await this.webhooks.store({ ...delivery, ...hashes })) === 'replay') this.refuse('replay');
    return { id: delivery.eventId };
  }

  /** The gateway compares PayPal's event list with what is stored; these three routes are its side of that. */
  @Get('internal/webhooks/checked')
  async checked(): Promise<{ until: Date | undefined }> {
    const [row] = await this.database.query<{ until: Date }>(
      'SELECT webhooks_checked_until AS until FROM progress',
    );
    return { until: row?.until };
  }

  @Post('internal/webhooks/checked')
  async noteChecked(@JsonBody() { until }: { until: string }): Promise<object> {
    await this.database.query('UPDATE progress SET webhooks_checked_until = $1', [until]);
    return {};
  }

  @Post('internal/webhooks/missing')
  async missing(@JsonBody() { ids }: { ids: string[] }): Promise<{ ids: string[] }> {
    return { ids: await this.webhooks.missing(ids) };
  }

  private refuse(reason: Refusal): never {
    this.refused.inc({ reason });
    throw new Problem(400, 'webhook-refused', REASONS[reason]);
  }
}
