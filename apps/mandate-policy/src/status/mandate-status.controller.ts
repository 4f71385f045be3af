import { Body, Controller, Param } from '@nestjs/common';
import { ROUTES, type Caller, type LiftBody, type ReasonBody, type ResumedMandate } from '#contracts';
import { CallerOf, Route } from '#service';
import { MandateQueryService } from '../mandates/mandate-query.service.js';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { nothingLifted } from '../stops/stopping.js';
import { MandateStatusService, type StatusChange } from './mandate-status.service.js';

/** The gateway adds `recall` to the answer of a stop. */
type Changed = Omit<ResumedMandate, 'lifted'> & Partial<ResumedMandate>;

@Controller()
export class MandateStatusController {
  constructor(
    private readonly status: MandateStatusService,
    private readonly mandates: MandateQueryService,
    private readonly payments: PaymentQueryService,
  ) {}

  @Route(ROUTES.mandates.revoke)
  revoke(@Param('id') id: string, @Body() body: ReasonBody, @CallerOf() caller: Caller): Promise<Changed> {
    return this.change(id, 'revoke', body, caller);
  }

  @Route(ROUTES.mandates.pause)
  pause(@Param('id') id: string, @Body() body: ReasonBody, @CallerOf() caller: Caller): Promise<Changed> {
    return this.change(id, 'pause', body, caller);
  }

  @Route(ROUTES.mandates.resume)
  resume(@Param('id') id: string, @Body() body: LiftBody, @CallerOf() caller: Caller): Promise<Changed> {
    return this.change(id, 'resume', body, caller);
  }

  private async change(id: string, change: StatusChange, body: LiftBody, caller: Caller): Promise<Changed> {
    const { mandate, stopped, lifted } = await this.status.change(id, change, body, caller);
    return {
      ...(await this.mandates.get(mandate.id, caller)),
      ...(await this.payments.inFlight({ under: mandate })),
      stopped,
      lifted: change === 'resume' ? (lifted ?? nothingLifted(body.waiting)) : undefined,
    };
  }
}
