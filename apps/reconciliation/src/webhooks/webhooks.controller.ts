import { Body, Controller, Inject, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import type { Counter } from 'prom-client';
import { INTERNAL_ROUTES, ROUTES } from '#contracts';
import { causeOf, Database } from '#eventing';
import { payPalConnectionOf } from '#paypal-client';
import { bytesOf, Logger, Metrics, Problem, Route, SETTINGS } from '#service';
import { sha256Hex } from '#signing';
import type { ReconciliationSettings } from '../settings.js';
import { FROM_EVENT_LIST, readDelivery } from './delivery.js';
import { download } from './download.js';
import { REFUSALS, transmissionOf, WebhookVerifier, type Refusal } from './verifier.js';
import { WebhooksRepository } from './webhooks.repository.js';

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
    private readonly webhooks: WebhooksRepository,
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

  @Route(ROUTES.webhooks.receive)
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

  /** The gateway compares PayPal's event list with what is stored; these four routes are its side of that. */
  @Route(INTERNAL_ROUTES.webhooksChecked)
  async checked(): Promise<{ until: Date | undefined }> {
    const [row] = await this.database.query<{ until: Date }>(
      'SELECT webhooks_checked_until AS until FROM progress',
    );
    return { until: row?.until };
  }

  @Route(INTERNAL_ROUTES.noteWebhooksChecked)
  async noteChecked(@Body() { until }: { until: string }): Promise<object> {
    await this.database.query('UPDATE progress SET webhooks_checked_until = $1', [until]);
    return {};
  }

  @Route(INTERNAL_ROUTES.missingWebhooks)
  async missing(@Body() { ids }: { ids: string[] }): Promise<{ ids: string[] }> {
    return { ids: await this.webhooks.missing(ids) };
  }

  @Route(INTERNAL_ROUTES.takeListedEvent)
  async takeListed(@Body() { event }: { event: unknown }): Promise<{ isStored: boolean }> {
    const body = Buffer.from(JSON.stringify(event ?? null));
    const delivery = readDelivery(body, new Date().toISOString());
    if (!delivery) return { isStored: false };
    const hashes = {
      bodyHash: sha256Hex(body),
      transmissionHash: FROM_EVENT_LIST + sha256Hex(delivery.eventId),
    };
    return { isStored: (await this.webhooks.store({ ...delivery, ...hashes })) === 'stored' };
  }

  private refuse(reason: Refusal): never {
    this.refused.inc({ reason });
    throw new Problem(400, 'webhook-refused', REASONS[reason]);
  }
}
