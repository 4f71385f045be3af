import { Body, Controller, Inject } from '@nestjs/common';
import {
  INTERNAL_ROUTES,
  PERMIT_MS,
  type CoveredPayment,
  type StopCursor,
  type StopDurability,
  type StopPage,
  type StopSubject,
} from '#contracts';
import { awaitDurability, type ServiceStore } from '#eventing';
import { Route, SERVICE_STORE } from '#service';
import { isInForce, readCovered } from './coverage.js';
import { readStopPage } from './stop-page.js';
import { SweepService } from './sweep.service.js';

@Controller()
export class StopsController {
  constructor(
    @Inject(SERVICE_STORE) private readonly store: ServiceStore,
    private readonly sweep: SweepService,
  ) {}

  @Route(INTERNAL_ROUTES.stopPage)
  async page(@Body() cursor: StopCursor): Promise<StopPage> {
    await this.sweep.done();
    return readStopPage(this.store.database, cursor);
  }

  @Route(INTERNAL_ROUTES.coveredPayments)
  async covered(@Body() subject: StopSubject): Promise<CoveredPayment[]> {
    await this.sweep.done();
    return readCovered(this.store.database, subject);
  }

  @Route(INTERNAL_ROUTES.stopDurability)
  async durability(@Body() subject: StopSubject): Promise<StopDurability> {
    const isThere = (): Promise<boolean> => isInForce(this.store.database, subject);
    return { doubt: (await awaitDurability(this.store, isThere, PERMIT_MS / 5)) ?? null };
  }
}
