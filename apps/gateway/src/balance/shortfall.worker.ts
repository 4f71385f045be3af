import { Injectable } from '@nestjs/common';
import { Database, Lease, readClockMs } from '#eventing';
import { PollingWorker } from '#service';
import { ReceiversService } from '../notifications/receivers.service.js';
import { BalanceService } from './balance.service.js';

const LOOK_MS = 10_000;
/** PayPal is asked this often while nothing that is scheduled changes. */
const ASK_MS = 15 * 60_000;

/** Tells receivers ahead that the balance will not cover what is held or scheduled, once for each currency and day. */
@Injectable()
export class ShortfallWorker extends PollingWorker {
  private readonly lease = new Lease('shortfalls', 3 * LOOK_MS);
  private last = { ahead: '', atMs: 0 };

  constructor(
    private readonly database: Database,
    private readonly balance: BalanceService,
    private readonly receivers: ReceiversService,
  ) {
    super('Watching the balance', LOOK_MS);
  }

  protected async run(): Promise<void> {
    const { database } = this;
    if (!(await this.receivers.anyWants('budget'))) return;
    if (!(await this.lease.acquire(database))) return;
    const atMs = await readClockMs(database);
    const occurredAt = new Date(atMs).toISOString();
    const waiting = (await this.balance.outflows(occurredAt)).filter(
      ({ kind }) => kind === 'held' || kind === 'scheduled',
    );
    const ahead = JSON.stringify(waiting);
    if (waiting.length === 0 || (ahead === this.last.ahead && atMs < this.last.atMs + ASK_MS)) return;
    const triggers = (await this.balance.read()).items.flatMap(
      ({ currency, shortOn, shortfall, available, needed, message }) => {
        if (shortOn === null) return [];
        const notice = {
          type: 'balance.short',
          title: `PayPal's balance in ${currency} falls short on ${shortOn}`,
          message: `${message} "outlay balance" has the details.`,
          page: '/',
          facts: {
            currency,
            shortOn,
            needed,
            shortfall: shortfall ?? undefined,
            available: available ?? undefined,
          },
        };
        return { kind: 'budget' as const, subject: `shortfall ${currency} ${shortOn}`, notice, occurredAt };
      },
    );
    await database.transaction((tx) => this.receivers.queue(tx, triggers));
    this.last = { ahead, atMs };
  }
}
