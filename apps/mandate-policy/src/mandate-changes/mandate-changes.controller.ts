import { Body, Controller, Param, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import {
  ROUTES,
  type Caller,
  type LiftBody,
  type QueryOf,
  type ReasonBody,
  type ResumedMandate,
} from '#contracts';
import { CallerOf, JsonBody, Route } from '#service';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { nothingLifted } from '../stops/stopping.js';
import { MandateQueryService } from '../mandates/mandate-query.service.js';
import { MandateRegistrationService } from './mandate-registration.service.js';
import { MandateStatusService, type StatusChange } from './mandate-status.service.js';

/** The gateway adds `recall` to the answer of a stop. */
type Changed = Omit<ResumedMandate, 'lifted'> & Partial<ResumedMandate>;

@Controller()
export class MandateChangesController {
  constructor(
    private readonly registration: MandateRegistrationService,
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

  @Route(ROUTES.mandates.register)
  async register(
    @JsonBody() body: unknown,
    @Query() { dryRun }: QueryOf<typeof ROUTES.mandates.register>,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const result = await this.registration.register(body, dryRun === 'true', caller);
    await reply.code(result.isNew && !result.dryRun ? 201 : 200).send(result);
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
