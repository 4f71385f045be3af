import { Body, Controller, Param, Query } from '@nestjs/common';
import {
  INTERNAL_ROUTES,
  ROUTES,
  type Caller,
  type KnownRefunds,
  type Outflow,
  type Page,
  type Payment,
  type PaymentText,
  type QueryOf,
  type ReasonBody,
  type Summary,
} from '#contracts';
import { CallerOf, Route } from '#service';
import { OutcomeWaitWorker } from './outcome-wait.worker.js';
import { PaymentQueryService } from './payment-query.service.js';
import { ProposalTextsService } from './proposal-texts.service.js';
import { RefundsService } from './refunds.service.js';

const SUMMARY_DAYS = 30;

@Controller()
export class PaymentsController {
  constructor(
    private readonly payments: PaymentQueryService,
    private readonly texts: ProposalTextsService,
    private readonly waits: OutcomeWaitWorker,
    private readonly refunds: RefundsService,
  ) {}

  @Route(ROUTES.payments.list)
  list(
    @Query() query: QueryOf<typeof ROUTES.payments.list>,
    @CallerOf() caller: Caller,
  ): Promise<Page<Payment>> {
    return this.payments.list(query, caller);
  }

  @Route(INTERNAL_ROUTES.awaitPayment)
  async get(
    @Param('id') id: string,
    @Query() { wait, since }: QueryOf<typeof INTERNAL_ROUTES.awaitPayment>,
    @CallerOf() caller: Caller,
  ): Promise<Payment> {
    const payment = await this.payments.get(id, caller);
    if (!Number(wait)) return payment;
    const seen = payment.status === 'awaiting_payer' && since ? since : payment.status;
    await this.waits.wait(id, seen, Number(wait), caller.name);
    return this.payments.get(id, caller);
  }

  @Route(ROUTES.payments.text)
  text(@Param('id') id: string, @CallerOf() caller: Caller): Promise<PaymentText> {
    return this.texts.read(id, caller);
  }

  @Route(ROUTES.payments.erase)
  erase(
    @Param('id') id: string,
    @Body() { reason }: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<PaymentText> {
    return this.texts.erase(id, reason, caller);
  }

  @Route(INTERNAL_ROUTES.refundsOfCapture)
  refundsOf(@Param('id') id: string, @CallerOf() caller: Caller): Promise<KnownRefunds> {
    return this.refunds.of(id, caller);
  }

  @Route(ROUTES.payments.summary)
  summary(@Query() { days }: QueryOf<typeof ROUTES.payments.summary>): Promise<Summary> {
    return this.payments.summary(Number(days ?? SUMMARY_DAYS));
  }

  @Route(INTERNAL_ROUTES.outflows)
  outflows(@Query() { since, exceptRunId }: QueryOf<typeof INTERNAL_ROUTES.outflows>): Promise<Outflow[]> {
    return this.payments.outflows(since, exceptRunId);
  }

  @Route(INTERNAL_ROUTES.approval)
  async approval(@Param('id') id: string, @CallerOf() caller: Caller): Promise<{ message: string }> {
    return { message: await this.payments.approvalMessage(id, caller) };
  }
}
