import { Injectable } from '@nestjs/common';
import { INTERNAL_ROUTES, type Rates } from '#contracts';
import { Database, Lease, readClockMs } from '#eventing';
import { PollingWorker } from '#service';
import { DAY_MS, dayOf } from '#spending';
import { ReceiversService } from '../notifications/receivers.service.js';
import { UpstreamsService } from '../upstreams/upstreams.service.js';

const LOOK_MS = 10_000;
const WARNING_MS = 7 * DAY_MS;

/** Tells receivers a week before a rate that a mandate needs runs out, once for each rate. */
@Injectable()
export class RateWarningWorker extends PollingWorker {
  private readonly lease = new Lease('rate warnings', 3 * LOOK_MS);

  constructor(
    private readonly database: Database,
    private readonly upstreams: UpstreamsService,
    private readonly receivers: ReceiversService,
  ) {
    super('Watching the rates', LOOK_MS);
  }

  protected async run(): Promise<void> {
    const { database } = this;
    if (!(await this.receivers.anyWants('budget')) || !(await this.lease.acquire(database))) return;
    const nowMs = await readClockMs(database);
    const { needed } = await this.upstreams.ask<Rates>('mandate-policy', INTERNAL_ROUTES.rates, {
      isPoll: true,
    });
    const triggers = needed
      .filter(({ usableUntil }) => (usableUntil ?? '') < dayOf(nowMs + WARNING_MS))
      .map(({ from, to, usableUntil }) => ({
        kind: 'budget' as const,
        subject: `rate ${from} ${to} ${usableUntil}`,
        occurredAt: new Date(nowMs).toISOString(),
        notice: {
          type: 'rate.needed',
          title: usableUntil
            ? `The rate from ${from} to ${to} lasts only until ${usableUntil}`
            : `There is no rate from ${from} to ${to}`,
          message: `Without one, payments in ${from} under a shared budget in ${to} are denied. Set it with "outlay rate set" or "outlay rate import".`,
          page: '/budgets',
          facts: { from, to, usableUntil: usableUntil ?? undefined },
        },
      }));
    if (triggers.length > 0) await database.transaction((tx) => this.receivers.queue(tx, triggers));
  }
}
