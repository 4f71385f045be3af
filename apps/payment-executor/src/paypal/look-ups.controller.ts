import { Controller, Inject, Param, Query } from '@nestjs/common';
import { INTERNAL_ROUTES, type CaptureAtPayPal, type QueryOf } from '#contracts';
import { isPayPalId, PayPalClient, type Reply, type WebhookEventPage } from '#paypal-client';
import { Problem, Route, SETTINGS } from '#service';
import type { ExecutorSettings } from '../settings.js';

function valueOf<Value>(reply: Reply<Value>): Value {
  if (reply.kind === 'ok') return reply.value;
  if (reply.kind !== 'refused') throw Problem.unavailable(reply.detail);
  throw reply.status === 404
    ? Problem.notFound(reply.detail)
    : new Problem(502, 'paypal-refused', reply.detail);
}

/** PayPal shows these only to credentials that can spend. The routes lend the calls, so that the credentials stay here. */
@Controller()
export class LookUpsController {
  constructor(
    private readonly paypal: PayPalClient,
    @Inject(SETTINGS) private readonly settings: ExecutorSettings,
  ) {}

  @Route(INTERNAL_ROUTES.paypalEnvironment)
  environment(): { environment: string } {
    return { environment: this.settings.paypalEnvironment };
  }

  /** The gateway has checked that its caller may refund it. */
  @Route(INTERNAL_ROUTES.capture)
  async capture(@Param('id') id: string): Promise<CaptureAtPayPal> {
    if (!isPayPalId(id)) throw Problem.notFound('This is not the id of a PayPal capture.');
    const { money, status, at, orderId } = valueOf(await this.paypal.readSale(id));
    const payer = orderId === undefined ? undefined : await this.paypal.readPayer(orderId);
    return {
      id,
      amount: money?.amount ?? null,
      currency: money?.currency ?? null,
      status: status ?? null,
      capturedAt: at ?? null,
      payer: (payer?.kind === 'ok' && payer.value) || null,
    };
  }

  @Route(INTERNAL_ROUTES.listWebhookEvents)
  async events(
    @Query() { from, to, cursor }: QueryOf<typeof INTERNAL_ROUTES.listWebhookEvents>,
  ): Promise<WebhookEventPage> {
    return valueOf(await this.paypal.listWebhookEvents({ from: new Date(from), to: new Date(to), cursor }));
  }
}
