import { Controller, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ROUTES, type Caller, type Check, type QueryOf, type Verdict } from '#contracts';
import { bytesOf, CallerOf, Route } from '#service';
import { ProposalsService } from './proposals.service.js';

const STATUS_OF: Readonly<Record<Verdict, number>> = { ALLOW: 201, HOLD: 202, DENY: 403 };

@Controller()
export class ProposalsController {
  constructor(private readonly proposals: ProposalsService) {}

  @Route(ROUTES.proposals.pay)
  async pay(
    @Query() { wait }: QueryOf<typeof ROUTES.proposals.pay>,
    @CallerOf() caller: Caller,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { payment, replayed } = await this.proposals.pay(bytesOf(request), caller, {
      idempotencyKey: request.headers['idempotency-key'],
      waitSeconds: Number(wait ?? 0),
      traceparent: request.headers.traceparent?.toString(),
    });
    if (replayed) reply.header('idempotent-replayed', 'true');
    void reply.code(STATUS_OF[payment.verdict]).send(payment);
  }

  @Route(ROUTES.proposals.check)
  check(@CallerOf() caller: Caller, @Req() request: FastifyRequest): Promise<Check> {
    return this.proposals.check(bytesOf(request), caller);
  }
}
