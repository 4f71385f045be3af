import { Body, Controller, Inject } from '@nestjs/common';
import type { Counter } from 'prom-client';
import { INTERNAL_ROUTES, type BodyOf, type DeliveryResult, type SignedDelivery } from '#contracts';
import { causeOf } from '#eventing';
import { payPalConnectionOf } from '#paypal-client';
import { Logger, Metrics, Problem, Route, SETTINGS } from '#service';
import { sha256Hex } from '#signing';
import type { ReconciliationSettings } from '../settings.js';
import { FROM_EVENT_LIST } from '../store/webhook-hashes.js';
import { readDelivery } from './delivery.js';
import { download } from './download.js';
import { REFUSALS, WebhookVerifier, type Refusal } from './verifier.js';
import { WebhooksRepository, type Received } from './webhooks.repository.js';

const { takeDeliveries, takeListedEvents, uncheckedSpan } = INTERNAL_ROUTES;

const REASONS: Readonly<Record<Refusal, string>> = {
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

  /** The gateway sends deliveries that name one certificate together. */
  @Route(takeDeliveries)
  async take(@Body() deliveries: SignedDelivery[]): Promise<DeliveryResult[]> {
    const checked = await Promise.all(deliveries.map((delivery) => this.check(delivery)));
    const receipts = await this.webhooks.store(checked.filter((each) => typeof each !== 'string'));
    return checked.map((each) => {
      if (typeof each === 'string') return this.refuse(each);
      return receipts.get(each) === 'replay' ? this.refuse('replay') : { id: each.eventId };
    });
  }

  @Route(uncheckedSpan)
  span(): Promise<unknown> {
    return this.webhooks.uncheckedSpan();
  }

  /** Takes missed webhooks from PayPal's event list, as about half of all resends never arrive. The gateway carries the list here. */
  @Route(takeListedEvents)
  takeListed(@Body() { events, checkedUntil }: BodyOf<typeof takeListedEvents>): Promise<number> {
    const listed = events.flatMap((text) => {
      const read = readDelivery(Buffer.from(text), new Date().toISOString());
      if (!read) return [];
      return {
        ...read,
        bodyHash: sha256Hex(text),
        transmissionHash: FROM_EVENT_LIST + sha256Hex(read.eventId),
      };
    });
    return this.webhooks.storeListed(listed, checkedUntil);
  }

  private async check(delivery: SignedDelivery): Promise<Received | Refusal> {
    const body = Buffer.from(delivery.body, 'base64');
    const refusal = await this.verifier.refusalOf(body, delivery).catch((error: unknown) => {
      this.logger.warn({ cause: causeOf(error) }, "PayPal's certificate could not be fetched");
      throw Problem.unavailable('The signature cannot be checked now. Send the delivery again.');
    });
    if (refusal) return refusal;
    const read = readDelivery(body, new Date().toISOString());
    return read ? { ...read, bodyHash: sha256Hex(body), transmissionHash: sha256Hex(delivery.id) } : 'body';
  }

  private refuse(reason: Refusal): DeliveryResult {
    this.refused.inc({ reason });
    return { refused: REASONS[reason] };
  }
}
