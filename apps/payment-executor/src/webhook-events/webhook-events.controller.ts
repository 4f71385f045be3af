import { Controller, Param, Query } from '@nestjs/common';

import { INTERNAL_ROUTES, type QueryOf } from '#contracts';
import { isPayPalId, PayPalClient, type WebhookEventPage } from '#paypal-client';
import { Problem, Route } from '#service';
import { valueOf } from '../paypal/reply-value.js';

/**
 * PayPal lists and resends an app's webhook events only to that app's credentials, which can spend. These routes lend
 * those two calls, so that missed deliveries can be recovered without the credentials leaving the executor.
 */
@Controller()
export class WebhookEventsController {
  constructor(private readonly paypal: PayPalClient) {}

  @Route(INTERNAL_ROUTES.listWebhookEvents)
  async list(
    @Query() { from, to, cursor }: QueryOf<typeof INTERNAL_ROUTES.listWebhookEvents>,
  ): Promise<WebhookEventPage> {
    return valueOf(await this.paypal.listWebhookEvents({ from: new Date(from), to: new Date(to), cursor }));
  }

  @Route(INTERNAL_ROUTES.resendWebhookEvent)
  async resend(@Param('id') id: string): Promise<{ id: string }> {
    if (!isPayPalId(id)) throw Problem.invalid([{ field: 'id', message: 'is not a PayPal event id' }]);
    valueOf(await this.paypal.resendWebhookEvent(id));
    return { id };
  }
}
