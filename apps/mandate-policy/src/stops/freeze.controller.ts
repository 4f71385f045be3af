import { Body, Controller } from '@nestjs/common';
import { ROUTES, type Caller, type Freeze, type LiftBody, type ReasonBody, type Unfrozen } from '#contracts';
import { Database, type Sql } from '#eventing';
import { CallerOf, Route } from '#service';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { FreezeService } from './freeze.service.js';
import { EVERY_PAYMENT, waitingIn } from '../state/scopes.js';
import { nothingLifted } from './stopping.js';

@Controller()
export class FreezeController {
  constructor(
    private readonly database: Database,
    private readonly freezes: FreezeService,
    private readonly payments: PaymentQueryService,
  ) {}

  @Route(ROUTES.freeze.read)
  read(): Promise<Freeze> {
    return this.readWith(this.database);
  }

  @Route(ROUTES.freeze.freeze)
  async freeze(@Body() { reason }: ReasonBody, @CallerOf() caller: Caller): Promise<Freeze> {
    await this.freezes.set(true, reason, caller);
    return this.readWith(this.database.reserved);
  }

  @Route(ROUTES.freeze.unfreeze)
  async unfreeze(@Body() { reason, waiting }: LiftBody, @CallerOf() caller: Caller): Promise<Unfrozen> {
    const lifted = await this.freezes.set(false, reason, caller, waiting);
    return { ...(await this.read()), lifted: lifted ?? nothingLifted(waiting) };
  }

  private async readWith(sql: Sql): Promise<Freeze> {
    const state = await this.freezes.read(sql);
    const waiting = state.frozen ? await waitingIn(sql, EVERY_PAYMENT) : { count: 0, totals: [] };
    return { ...state, waiting, ...(await this.payments.inFlight({}, sql)) };
  }
}
