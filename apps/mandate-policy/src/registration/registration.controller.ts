import { Controller, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES, type Caller, type QueryOf } from '#contracts';
import { CallerOf, JsonBody, Route } from '#service';
import { MandateRegistrationService } from './mandate-registration.service.js';

@Controller()
export class RegistrationController {
  constructor(private readonly registration: MandateRegistrationService) {}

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
}
