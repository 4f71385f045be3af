import { Body, Controller, Param } from '@nestjs/common';
import {
  INTERNAL_ROUTES,
  ROUTES,
  type Ap2Receipt,
  type Ap2ReceiptKey,
  type Caller,
  type OpenMandateUse,
  type ReasonBody,
} from '#contracts';
import { CallerOf, Route } from '#service';
import { OpenMandatesService } from './open-mandates.service.js';
import { ReceiptsService } from './receipts.service.js';

@Controller()
export class Ap2Controller {
  constructor(
    private readonly openMandates: OpenMandatesService,
    private readonly receipts: ReceiptsService,
  ) {}

  @Route(ROUTES.ap2.receipt)
  async receipt(@Param('id') id: string, @CallerOf() caller: Caller): Promise<Ap2Receipt> {
    return { receipt: await this.receipts.of(id, caller) };
  }

  @Route(INTERNAL_ROUTES.ap2Keys)
  async keys(): Promise<{ keys: Ap2ReceiptKey[] }> {
    return { keys: await this.receipts.keys() };
  }

  @Route(ROUTES.ap2.get)
  get(@Param('id') id: string): Promise<OpenMandateUse> {
    return this.openMandates.get(id);
  }

  @Route(ROUTES.ap2.revoke)
  revoke(
    @Param('id') id: string,
    @Body() { reason }: ReasonBody,
    @CallerOf() caller: Caller,
  ): Promise<OpenMandateUse> {
    return this.openMandates.revoke(id, reason, caller);
  }
}
