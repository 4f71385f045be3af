import { Body, Controller, Param, Query } from '@nestjs/common';
import { INTERNAL_ROUTES, ROUTES, type Caller, type NoteBody, type Page, type Payment } from '#contracts';
import { CallerOf, Route, type PageQuery } from '#service';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { HoldsService } from './holds.service.js';
import { WaitingService } from './waiting.service.js';

@Controller()
export class HoldsController {
  constructor(
    private readonly holds: HoldsService,
    private readonly waiting: WaitingService,
    private readonly payments: PaymentQueryService,
  ) {}

  @Route(ROUTES.payments.waiting)
  list(@Query() query: PageQuery, @CallerOf() caller: Caller): Promise<Page<Payment>> {
    return this.waiting.list(query, caller);
  }

  @Route(ROUTES.payments.approve)
  async approve(
    @Param('id') id: string,
    @Body() { note }: NoteBody,
    @CallerOf() caller: Caller,
  ): Promise<Payment> {
    await this.holds.approve(id, note, caller);
    return this.payments.get(id, caller);
  }

  @Route(ROUTES.payments.reject)
  async reject(
    @Param('id') id: string,
    @Body() { note }: NoteBody,
    @CallerOf() caller: Caller,
  ): Promise<Payment> {
    await this.holds.reject(id, note, caller);
    return this.payments.get(id, caller);
  }

  @Route(INTERNAL_ROUTES.withdraw)
  async cancel(
    @Param('id') id: string,
    @Body() { note }: NoteBody,
    @CallerOf() caller: Caller,
  ): Promise<Payment> {
    await this.holds.cancel(id, note, caller);
    return this.payments.get(id, caller);
  }
}
