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
import { awaitDurability, type Database, type ServiceStore } from '#eventing';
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
    return readStopPage(this.store.database.reserved, cursor);
  }

  @Route(INTERNAL_ROUTES.coveredPayments)
  async covered(@Body() subject: StopSubject): Promise<CoveredPayment[]> {
    await this.sweep.done();
    return readCovered(this.databaseFor(subject), subject);
  }

  @Route(INTERNAL_ROUTES.stopDurability)
  async durability(@Body() subject: StopSubject): Promise<StopDurability> {
    const database = this.databaseFor(subject);
    const isThere = (): Promise<boolean> => isInForce(database, subject);
    return { doubt: (await awaitDurability({ ...this.store, database }, isThere, PERMIT_MS / 5)) ?? null };
  }

  /** Many other stops at once must not fill the connections that are reserved for the freeze. */
  private databaseFor({ cause }: StopSubject): Database {
    return cause === 'freeze' ? this.store.database.reserved : this.store.database;
  }
}
