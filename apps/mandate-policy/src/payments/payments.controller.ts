import { Controller, Get, HttpCode, Param, Post, Query } from '@nestjs/common';
import type { Caller, Page, Payment, PaymentStatus, PaymentText, Summary } from '#contracts';
import { CallerOf, JsonBody } from '#service';
import { Holds } from './holds.js';
import { OutcomeWatch } from './outcome-watch.js';
import { PaymentReader, type PaymentQuery } from './payment-reader.js';
import { ProposalTexts } from './proposal-texts.js';

const SUMMARY_DAYS = 30;

@Controller()
export class PaymentsController {
  constructor(
    private readonly payments: PaymentReader,
    private readonly holds: Holds,
    private readonly texts: ProposalTexts,
    private readonly watch: OutcomeWatch,
  ) {}

  @Get('v1/payments')
  list(@Query() query: PaymentQuery, @CallerOf() caller: Caller): Promise<Page<Payment>> {
    return this.payments.list(query, caller);
  }

  /** `since` is the status that the caller last saw, if that was before this request. */
  @Get('v1/payments/:id')
  async get(
    @Param('id') id: string,
    @Query() { wait, since }: { wait?: string; since?: PaymentStatus },
    @CallerOf() caller: Caller,
  ): Promise<Payment> {
    const payment = await this.payments.get(id, caller);
    if (!Number(wait)) return payment;
    await this.watch.wait(
      id,
      payment.status === 'awaiting_payer' && since ? since : payment.status,
      Number(wait),
      caller.name,
    );
    return this.payments.get(id, caller);
  }

  @Post('v1/payments/:id/approve')
  @HttpCode(200)
  async approve(
    @Param('id') id: string,
    @JsonBody() { note }: { note?: string },
    @CallerOf() caller: Caller,
  ): Promise<Payment> {
    await this.holds.review(id, true, note, caller);
    return this.payments.get(id, caller);
  }

  @Post('v1/payments/:id/reject')
  @HttpCode(200)
  async reject(
    @Param('id') id: string,
    @JsonBody() { note }: { note?: string },
    @CallerOf() caller: Caller,
  ): Promise<Payment> {
    await this.holds.review(id, false, note, caller);
    return this.payments.get(id, caller);
  }

  @Get(['v1/payments/:id/text', 'internal/payments/:id/text'])
  text(@Param('id') id: string, @CallerOf() caller: Caller): Promise<PaymentText> {
    return this.texts.read(id, caller);
  }

  @Post('v1/payments/:id/erase')
  @HttpCode(200)
  erase(
    @Param('id') id: string,
    @JsonBody() { reason }: { reason?: string },
    @CallerOf() caller: Caller,
  ): Promise<PaymentText> {
    return this.texts.erase(id, reason, caller);
  }

  @Get('v1/summary')
  summary(@Query('days') days: string | undefined): Promise<Summary> {
    return this.payments.summary(Number(days ?? SUMMARY_DAYS));
  }

  @Get('internal/payments/:id/approval')
  async approval(@Param('id') id: string): Promise<{ message: string }> {
    return { message: await this.payments.approvalMessage(id) };
  }
}
