import { Body, Controller } from '@nestjs/common';
import { ROUTES, type Caller, type Freeze, type ReasonBody } from '#contracts';
import { CallerOf, Route } from '#service';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { FreezeService } from './freeze.service.js';

@Controller()
export class FreezeController {
  constructor(
    private readonly freezes: FreezeService,
    private readonly payments: PaymentQueryService,
  ) {}

  @Route(ROUTES.freeze.read)
  async read(): Promise<Freeze> {
    return { ...(await this.freezes.read()), ...(await this.payments.inFlight()) };
  }

  @Route(ROUTES.freeze.freeze)
  async freeze(@Body() { reason }: ReasonBody, @CallerOf() caller: Caller): Promise<Freeze> {
    await this.freezes.set(true, reason, caller);
    return this.read();
  }

  @Route(ROUTES.freeze.unfreeze)
  async unfreeze(@Body() { reason }: ReasonBody, @CallerOf() caller: Caller): Promise<Freeze> {
    await this.freezes.set(false, reason, caller);
    return this.read();
  }
}
