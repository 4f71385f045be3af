import { Body, Controller, Param } from '@nestjs/common';
import { ROUTES, type Caller, type ReasonBody, type StoppedMandate } from '#contracts';
import { CallerOf, Route } from '#service';
import { MandateQueryService } from '../mandates/mandate-query.service.js';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { MandateStatusService, type StatusChange } from './mandate-status.service.js';

@Controller()
export class MandateStatusController {
  constructor(
    private readonly status: MandateStatusService,
    private readonly mandates: MandateQueryService,
    private readonly payments: PaymentQueryService,
  ) {}

  @Route(ROUTES.mandates.revoke)
  revoke(
    @Param('id') id: string,
    @Body() body: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<StoppedMandate> {
    return this.change(id, 'revoke', body, caller);
  }

  @Route(ROUTES.mandates.pause)
  pause(
    @Param('id') id: string,
    @Body() body: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<StoppedMandate> {
    return this.change(id, 'pause', body, caller);
  }

  @Route(ROUTES.mandates.resume)
  resume(
    @Param('id') id: string,
    @Body() body: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<StoppedMandate> {
    return this.change(id, 'resume', body, caller);
  }

  private async change(
    id: string,
    change: StatusChange,
    { reason }: ReasonBody,
    caller: Caller,
  ): Promise<StoppedMandate> {
    const { mandate, stopped } = await this.status.change(id, change, reason, caller);
    return {
      ...(await this.mandates.get(mandate.id, caller)),
      ...(await this.payments.inFlight({ under: mandate })),
      stopped,
    };
  }
}
