import { Controller, Query, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import {
  LIMITS,
  Payment,
  PAYMENT_STATUSES,
  PaymentPage,
  PaymentText,
  RULES,
  Summary,
  VERDICTS,
} from '#contracts';
import { JsonBody } from '#service';
import {
  ChoiceField,
  InstantField,
  PageQueryDto,
  ReasonDto,
  TextField,
  WholeNumberField,
} from '../http/fields.js';
import { ADMIN, EVERYONE, READERS, Route } from '../http/route.js';
import { Upstreams } from '../http/upstreams.js';
import { WaitQueryDto } from './wait.dto.js';

class PaymentQueryDto extends PageQueryDto {
  @TextField({ optional: true })
  agent?: string;

  @TextField({ optional: true, description: "A task's name, or its id to include the tasks under it." })
  task?: string;

  @TextField({ optional: true })
  mandateId?: string;

  @ChoiceField(VERDICTS, { optional: true })
  verdict?: string;

  @ChoiceField(RULES, { optional: true })
  rule?: string;

  @ChoiceField(PAYMENT_STATUSES, { optional: true })
  status?: string;

  @InstantField({ optional: true, description: 'Decided at or after.' })
  from?: string;

  @InstantField({ optional: true, description: 'Decided at or before.' })
  to?: string;
}

class NoteDto {
  @TextField({ optional: true, max: LIMITS.noteChars, description: 'Kept in the ledger for good.' })
  note?: string;
}

class SummaryQueryDto {
  @WholeNumberField(1, 366, { optional: true, description: 'UTC days up to today; 30 by default.' })
  days?: string;
}

const REVIEW = {
  method: 'POST',
  roles: ['approver', 'admin'],
  body: NoteDto,
  replies: { 200: Payment },
} as const;

@Controller()
export class PaymentsController {
  constructor(private readonly upstreams: Upstreams) {}

  @Route({
    method: 'GET',
    path: '/v1/payments',
    roles: EVERYONE,
    summary: 'List payments, newest first',
    replies: { 200: PaymentPage },
  })
  list(
    @Query() _query: PaymentQueryDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({
    method: 'GET',
    path: '/v1/payments/:id',
    roles: EVERYONE,
    summary: 'Read a payment',
    replies: { 200: Payment },
  })
  get(
    @Query() _query: WaitQueryDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({
    ...REVIEW,
    path: '/v1/payments/:id/approve',
    summary: 'Approve a held payment',
    description: "The mandate's standing and window are checked again; if they fail, the answer is 409.",
  })
  approve(
    @JsonBody() _body: NoteDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({ ...REVIEW, path: '/v1/payments/:id/reject', summary: 'Reject a held payment and free its budget' })
  reject(
    @JsonBody() _body: NoteDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({
    method: 'GET',
    path: '/v1/payments/:id/text',
    roles: EVERYONE,
    summary: "Read a payment's reasoning and evidence",
    replies: { 200: PaymentText },
  })
  text(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({
    method: 'POST',
    path: '/v1/payments/:id/erase',
    roles: ADMIN,
    summary: "Erase a payment's reasoning and evidence",
    description: 'The erasure is recorded, and the ledger still verifies.',
    body: ReasonDto,
    replies: { 200: PaymentText },
  })
  erase(
    @JsonBody() _body: ReasonDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }

  @Route({
    method: 'GET',
    path: '/v1/summary',
    roles: READERS,
    summary: 'Spending by day and refusals by rule',
    replies: { 200: Summary },
  })
  summary(
    @Query() _query: SummaryQueryDto,
    @Req() request: FastifyRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    return this.upstreams.forward('mandate-policy', request, reply);
  }
}
