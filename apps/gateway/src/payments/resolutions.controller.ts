import { setTimeout as sleep } from 'node:timers/promises';
import { Body, Controller, Param, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  ROUTES,
  type Caller,
  type NoteBody,
  type Payment,
  type PaymentStatus,
  type Resolution,
} from '#contracts';
import { CallerOf, Route } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

const BOOKING_WAIT_MS = 15_000;
const BOOKING_POLL_MS = 100;

@Controller()
export class ResolutionsController {
  constructor(private readonly upstreams: UpstreamsService) {}

  @Route(ROUTES.resolutions.resolve)
  resolve(
    @Param('id') id: string,
    @Body() resolution: Resolution,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.askExecutor(id, 'resolve', { resolution }, caller, reply);
  }

  @Route(ROUTES.payments.cancel)
  cancel(
    @Param('id') id: string,
    @Body() body: NoteBody,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return caller.role === 'agent'
      ? this.upstreams.forward('mandate-policy', request, reply, { repeatable: true })
      : this.askExecutor(id, 'cancel', body, caller, reply);
  }

  /** Answers once the executor's outcome has reached the budget. */
  private async askExecutor(
    id: string,
    action: 'resolve' | 'cancel',
    body: object,
    caller: Caller,
    reply: FastifyReply,
  ): Promise<void> {
    const path = `/payments/${encodeURIComponent(id)}`;
    const { message: approval } = await this.upstreams.call<{ message: string }>('mandate-policy', {
      method: 'GET',
      path: `/internal${path}/approval`,
      caller,
    });
    const { status } = await this.upstreams.call<{ status: PaymentStatus }>('payment-executor', {
      method: 'POST',
      path: `/internal${path}/${action}`,
      caller,
      body: { approval, ...body },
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
      const isBooked = payment.status === status || payment.status === 'paid';
      if (isBooked || Date.now() > deadline) return void reply.code(isBooked ? 200 : 202).send(payment);
      await sleep(BOOKING_POLL_MS);
    }
  }
}
