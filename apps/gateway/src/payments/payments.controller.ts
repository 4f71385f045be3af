import { Body, Controller, Param, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { ROUTES, type Caller, type Capture, type NoteBody, type Resolution } from '#contracts';
import { CallerOf, Route } from '#service';
import { CapturesService } from './captures.service.js';
import { ResolutionsService, type Settled } from './resolutions.service.js';

const send = (reply: FastifyReply, { payment, isBooked }: Settled): void =>
  void reply.code(isBooked ? 200 : 202).send(payment);

@Controller()
export class PaymentsController {
  constructor(
    private readonly captures: CapturesService,
    private readonly resolutions: ResolutionsService,
  ) {}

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

  @Route(ROUTES.payments.capture)
  capture(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Capture> {
    return this.captures.read(id, caller);
  }
}
