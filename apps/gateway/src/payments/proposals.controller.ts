import { Controller, Query, Req, Res } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Check, Payment, Proposal, type Caller, type Verdict } from '#contracts';
import { bytesOf, CallerOf } from '#service';
import { Route } from '../http/route.js';
import { Proposals } from './proposals.js';
import { WaitQueryDto } from './wait.dto.js';

const STATUS_OF: Readonly<Record<Verdict, number>> = { ALLOW: 201, HOLD: 202, DENY: 403 };

@Controller()
export class ProposalsController {
  constructor(private readonly proposals: Proposals) {}

  @Route({
    method: 'POST',
    path: '/v1/payments',
    roles: ['agent'],
    summary: 'Propose a payment',
    description:
      '201 is `ALLOW`, 202 `HOLD` and 403 `DENY`. The same key and body give the original verdict with the current ' +
      'status and `Idempotent-Replayed: true`; another body gives 422.',
    body: Proposal,
    replies: { 201: Payment, 202: Payment, 403: Payment },
  })
  @ApiHeader({
    name: 'Idempotency-Key',
    required: true,
    description: 'Names this payment. Send the same on every retry.',
  })
  async pay(
    @Query() { wait }: WaitQueryDto,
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

  @Route({
    method: 'POST',
    path: '/v1/checks',
    roles: ['agent', 'admin', 'approver'],
    summary: 'Ask for the verdict without paying',
    description: 'The check is recorded, and nothing is reserved.',
    body: Proposal,
    replies: { 200: Check },
  })
  check(@CallerOf() caller: Caller, @Req() request: FastifyRequest): Promise<Check> {
    return this.proposals.check(bytesOf(request), caller);
  }
}
