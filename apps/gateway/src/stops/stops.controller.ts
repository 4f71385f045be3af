import { Controller, Req } from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { ROUTES, type StopReport, type StopSubject } from '#contracts';
import { Route } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { ConfirmationService } from './confirmation.service.js';

/** `mandate-policy` records these stops. Each is answered once the executor has it, or can no longer send without it. */
@Controller()
export class StopsController {
  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly confirmations: ConfirmationService,
  ) {}

  @Route(ROUTES.freeze.freeze)
  freeze(@Req() request: FastifyRequest): Promise<StopReport> {
    return this.stop('freeze', request);
  }

  @Route(ROUTES.mandates.pause)
  pause(@Req() request: FastifyRequest): Promise<StopReport> {
    return this.stop('pause', request);
  }

  @Route(ROUTES.mandates.revoke)
  revoke(@Req() request: FastifyRequest): Promise<StopReport> {
    return this.stop('revocation', request);
  }

  @Route(ROUTES.payees.suspend)
  suspend(@Req() request: FastifyRequest): Promise<StopReport> {
    return this.stop('suspension', request);
  }

  @Route(ROUTES.ap2.revoke)
  revokeOpenMandate(@Req() request: FastifyRequest): Promise<StopReport> {
    return this.stop('ap2_revocation', request);
  }

  private async stop(
    cause: StopSubject['cause'],
    { url, caller, body }: FastifyRequest,
  ): Promise<StopReport> {
    const call = { method: 'POST', path: url, caller, body, repeatable: true } as const;
    const answer = await this.upstreams.call<{ id?: string; inFlightCount: number }>('mandate-policy', call);
    return {
      ...answer,
      ...(await this.confirmations.confirm({ cause, id: answer.id ?? '' }, { size: answer.inFlightCount })),
    };
  }
}
