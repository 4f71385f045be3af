import { Controller, Param } from '@nestjs/common';
import { INTERNAL_ROUTES, type CaptureAtPayPal } from '#contracts';
import { isPayPalId, PayPalClient } from '#paypal-client';
import { Problem, Route } from '#service';
import { valueOf } from '../paypal/reply-value.js';

/** Only the credentials that can refund a capture can read it. The gateway has checked that its caller may. */
@Controller()
export class CapturesController {
  constructor(private readonly paypal: PayPalClient) {}

  @Route(INTERNAL_ROUTES.capture)
  async read(@Param('id') id: string): Promise<CaptureAtPayPal> {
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
}
