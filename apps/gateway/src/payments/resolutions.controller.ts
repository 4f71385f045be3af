import { Body, Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES, type Caller, type NoteBody, type Resolution } from '#contracts';
import { CallerOf, Route } from '#service';
import { ResolutionsService, type Settled } from './resolutions.service.js';

const send = (reply: FastifyReply, { payment, isBooked }: Settled): void =>
  void reply.code(isBooked ? 200 : 202).send(payment);

@Controller()
export class ResolutionsController {
  constructor(private readonly resolutions: ResolutionsService) {}

  @Route(ROUTES.resolutions.resolve)
  async resolve(
    @Param('id') id: string,
    @Body() resolution: Resolution,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    send(reply, await this.resolutions.resolve(id, resolution, caller));
  }

  @Route(ROUTES.payments.cancel)
  async cancel(
    @Param('id') id: string,
    @Body() body: NoteBody,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    send(reply, await this.resolutions.cancel(id, body, caller));
  }
}
