import { Controller, Query } from '@nestjs/common';

import { INTERNAL_ROUTES, type QueryOf } from '#contracts';
import { PayPalClient, type WebhookEventPage } from '#paypal-client';
import { Route } from '#service';
import { valueOf } from '../paypal/reply-value.js';

/**
 * PayPal lists an app's webhook events only to that app's credentials, which can spend. This route lends
 * that call, so that missed deliveries can be recovered without the credentials leaving the executor.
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
}
