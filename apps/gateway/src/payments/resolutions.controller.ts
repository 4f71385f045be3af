import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { parseWith, Payment, Resolution, type Caller } from '#contracts';
import { CallerOf, JsonBody, valid } from '#service';
import { ADMIN, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';

const BOOKING_WAIT_MS = 15_000;
const BOOKING_POLL_MS = 100;

@Controller()
export class ResolutionsController {
  constructor(private readonly upstreams: Upstreams) {}

  @Route({
    method: 'POST',
    path: '/v1/payments/:id/resolve',
    roles: ADMIN,
    summary: 'Settle a payment that the executor cannot',
    description:
      'The payment is never sent afterwards. 202 means that the outcome is recorded and has not reached the budget yet. ' +
      '409 means that the payment was never approved, is settled already, or has a call to PayPal in flight.',
    body: Resolution,
    replies: { 200: Payment, 202: Payment },
  })
  async resolve(
    @Param('id') id: string,
    @JsonBody() body: unknown,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const resolution = valid(parseWith(Resolution, body));
    const path = `/payments/${encodeURIComponent(id)}`;
    const { message: approval } = await this.upstreams.call<{ message: string }>('mandate-policy', {
      method: 'GET',
      path: `/internal${path}/approval`,
      caller,
    });
    await this.upstreams.call('payment-executor', {
      method: 'POST',
      path: `/internal${path}/resolve`,
      caller,
      body: { approval, resolution },
      repeatable: true,
    });
    // `?wait=` would not do: it ends at once for a freed payment, which may be about to become paid.
    const deadline = Date.now() + BOOKING_WAIT_MS;
    for (;;) {
      const payment = await this.upstreams.call<Payment>('mandate-policy', {
        method: 'GET',
        path: `/v1${path}`,
        caller,
      });
      const isBooked = payment.status === resolution.outcome || payment.status === 'paid';
      if (isBooked || Date.now() > deadline) return void reply.code(isBooked ? 200 : 202).send(payment);
      await sleep(BOOKING_POLL_MS);
    }
  }
}
