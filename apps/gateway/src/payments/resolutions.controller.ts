import { setTimeout as sleep } from 'node:timers/promises';
import { Body, Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES, type Caller, type Payment, type Resolution } from '#contracts';
import { CallerOf, Route } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

const BOOKING_WAIT_MS = 15_000;
const BOOKING_POLL_MS = 100;

@Controller()
export class ResolutionsController {
  constructor(private readonly upstreams: UpstreamsService) {}

  @Route(ROUTES.resolutions.resolve)
  async resolve(
    @Param('id') id: string,
    @Body() resolution: Resolution,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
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
