import { Body, Controller, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  PayeeRequest,
  ROUTES,
  type Caller,
  type DirectoryPayee,
  type Page,
  type PayeeApprovals,
  type PayeeImport,
  type PayeeResults,
  type QueryOf,
  type ReasonBody,
  type SuspendedPayee,
} from '#contracts';
import { recipientOfAccount } from '#spending';
import { CallerOf, JsonBody, readWithText, Route } from '#service';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { PayeeAnswersService, type PayeeAnswer } from './payee-answers.service.js';
import { PayeeQueryService } from './payee-query.service.js';
import { PayeeRequestsService } from './payee-requests.service.js';

@Controller()
export class PayeesController {
  constructor(
    private readonly requests: PayeeRequestsService,
    private readonly answers: PayeeAnswersService,
    private readonly payees: PayeeQueryService,
    private readonly payments: PaymentQueryService,
  ) {}

  @Route(ROUTES.payees.ask)
  async ask(
    @JsonBody() body: unknown,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const request = readWithText(PayeeRequest, body);
    const isNew = await this.requests.ask(request, caller);
    await reply.code(isNew ? 201 : 200).send(await this.payees.get(request.id, caller));
  }

  @Route(ROUTES.payees.import)
  import(@Body() { payees }: PayeeImport, @CallerOf() caller: Caller): Promise<PayeeResults> {
    return this.requests.askForMany(payees, caller);
  }

  @Route(ROUTES.payees.list)
  list(
    @Query() query: QueryOf<typeof ROUTES.payees.list>,
    @CallerOf() caller: Caller,
  ): Promise<Page<DirectoryPayee>> {
    return this.payees.list(query, caller);
  }

  @Route(ROUTES.payees.get)
  get(@Param('id') id: string, @CallerOf() caller: Caller): Promise<DirectoryPayee> {
    return this.payees.get(id, caller);
  }

  @Route(ROUTES.payees.approve)
  async approve(
    @Param('id') id: string,
    @Body() answer: PayeeAnswer,
    @CallerOf() caller: Caller,
  ): Promise<DirectoryPayee> {
    const { stillPaying } = await this.get(id, caller);
    await this.answers.approve(id, answer, caller);
    return { ...(await this.get(id, caller)), stillPaying };
  }

  @Route(ROUTES.payees.approveMany)
  approveMany(@Body() approvals: PayeeApprovals, @CallerOf() caller: Caller): Promise<PayeeResults> {
    return this.answers.approveMany(approvals, caller);
  }

  @Route(ROUTES.payees.reject)
  async reject(
    @Param('id') id: string,
    @Body() answer: PayeeAnswer,
    @CallerOf() caller: Caller,
  ): Promise<DirectoryPayee> {
    await this.answers.reject(id, answer, caller);
    return this.get(id, caller);
  }

  @Route(ROUTES.payees.suspend)
  async suspend(
    @Param('id') id: string,
    @Body() { reason }: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<Omit<SuspendedPayee, 'recall'>> {
    await this.answers.suspend(id, reason, caller);
    const payee = await this.get(id, caller);
    const recipients = payee.suspension?.accounts.map(recipientOfAccount) ?? [];
    return { ...payee, ...(await this.payments.inFlight({ recipients })) };
  }

  @Route(ROUTES.payees.erase)
  async erase(
    @Param('id') id: string,
    @Body() { reason }: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<DirectoryPayee> {
    await this.answers.erase(id, reason, caller);
    return this.get(id, caller);
  }
}
