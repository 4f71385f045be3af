import { Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import { z } from 'zod';
import { Instant, parseWith } from '#contracts';
import { isPayPalId, PayPalClient, type Reply, type WebhookEventPage } from '#paypal-client';
import { Problem, valid } from '#service';

const Period = z.object({ from: Instant, to: Instant, cursor: z.string().max(2_000).optional() });

function valueOf<Value>(reply: Reply<Value>): Value {
  if (reply.kind === 'ok') return reply.value;
  if (reply.kind !== 'refused') throw Problem.unavailable(reply.detail);
  throw reply.status === 404
    ? Problem.notFound(reply.detail)
    : new Problem(502, 'paypal-refused', reply.detail);
}

/**
 * PayPal lists and resends an app's webhook events only to that app's credentials, which can spend. These routes lend
 * those two calls, so that missed deliveries can be recovered without the credentials leaving the executor.
 */
@Controller('internal/webhook-events')
export class WebhookEventsController {
  constructor(private readonly paypal: PayPalClient) {}

  @Get()
  async list(@Query() query: unknown): Promise<WebhookEventPage> {
    const { from, to, cursor } = valid(parseWith(Period, query, 'query'));
    return valueOf(await this.paypal.listWebhookEvents({ from: new Date(from), to: new Date(to), cursor }));
  }

  @Post(':id/resend')
  @HttpCode(202)
  async resend(@Param('id') id: string): Promise<{ id: string }> {
    if (!isPayPalId(id)) throw Problem.invalid([{ field: 'id', message: 'is not a PayPal event id' }]);
    valueOf(await this.paypal.resendWebhookEvent(id));
    return { id };
  }
}
