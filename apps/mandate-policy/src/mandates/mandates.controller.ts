import { Controller, Get, HttpCode, Param, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Caller, Freeze, Mandate, Page, StoppedMandate } from '#contracts';
import { CallerOf, JsonBody } from '#service';
import { PaymentReader } from '../payments/payment-reader.js';
import { FreezeSwitch } from './freeze-switch.js';
import { MandateReader, type MandateQuery } from './mandate-reader.js';
import { Registrar } from './registrar.js';
import { Stops, type StatusChange } from './stops.js';

interface WithReason {
  readonly reason?: string;
}

@Controller('v1')
export class MandatesController {
  constructor(
    private readonly registrar: Registrar,
    private readonly mandates: MandateReader,
    private readonly payments: PaymentReader,
    private readonly stops: Stops,
    private readonly freezeSwitch: FreezeSwitch,
  ) {}

  @Post('mandates')
  async register(
    @JsonBody() body: unknown,
    @CallerOf() caller: Caller,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { id, created } = await this.registrar.register(body, caller);
    await reply.code(created ? 201 : 200).send(await this.mandates.get(id, caller));
  }

  @Get('mandates')
  list(@Query() query: MandateQuery, @CallerOf() caller: Caller): Promise<Page<Mandate>> {
    return this.mandates.list(query, caller);
  }

  @Get('mandates/:id')
  get(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Mandate> {
    return this.mandates.get(id, caller);
  }

  @Post('mandates/:id/tasks')
  async openTask(
    @Param('id') id: string,
    @JsonBody() body: unknown,
    @CallerOf() caller: Caller,
  ): Promise<Mandate> {
    return this.mandates.get(await this.registrar.openTask(id, body, caller), caller);
  }

  @Post('mandates/:id/:change')
  @HttpCode(200)
  async changeStatus(
    @Param() { id, change }: { id: string; change: StatusChange },
    @JsonBody() { reason }: WithReason,
    @CallerOf() caller: Caller,
  ): Promise<StoppedMandate> {
    const entry = await this.stops.change(id, change, reason, caller);
    return { ...(await this.mandates.get(id, caller)), ...(await this.payments.inFlight(entry)) };
  }

  @Get('freeze')
  async readFreeze(): Promise<Freeze> {
    return { ...(await this.freezeSwitch.read()), ...(await this.payments.inFlight()) };
  }

  @Post('freeze')
  @HttpCode(200)
  async freeze(@JsonBody() { reason }: WithReason, @CallerOf() caller: Caller): Promise<Freeze> {
    await this.freezeSwitch.set(true, reason, caller);
    return this.readFreeze();
  }

  @Post('unfreeze')
  @HttpCode(200)
  async unfreeze(@JsonBody() { reason }: WithReason, @CallerOf() caller: Caller): Promise<Freeze> {
    await this.freezeSwitch.set(false, reason, caller);
    return this.readFreeze();
  }
}
