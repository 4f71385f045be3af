import { Injectable } from '@nestjs/common';
import {
  INTERNAL_ROUTES,
  type Balances,
  type Outflow,
  type PayPalBalance,
  type Run,
  type RunCover,
} from '#contracts';
import { Database, readClockMs } from '#eventing';
import { onProblem } from '#service';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import { coverOf, forecastOf, type Reading } from './forecast.js';

/** The most that PayPal says its balance lags. */
const LAG_MS = 3 * 3_600_000;

/** Sets PayPal's balance, which `reconciliation` reads, against the payments that `mandate-policy` has reserved. */
@Injectable()
export class BalanceService {
  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly database: Database,
  ) {}

  async read(): Promise<Balances> {
    const reading = await this.readAll();
    const { available, unknownBecause } = reading.balance;
    const currencies = new Set([...available, ...reading.outflows].map(({ currency }) => currency));
    return { items: [...currencies].sort().map((currency) => forecastOf(reading, currency)), unknownBecause };
  }

  async coverOf(run: Run): Promise<RunCover> {
    return coverOf(await this.readAll(run.id), run);
  }

  outflows(since: string, exceptRunId?: string): Promise<Outflow[]> {
    return this.upstreams.ask('mandate-policy', INTERNAL_ROUTES.outflows, { query: { since, exceptRunId } });
  }

  private async readAll(exceptRunId?: string): Promise<Reading> {
    const balance = await this.upstreams
      .ask<PayPalBalance>('reconciliation', INTERNAL_ROUTES.paypalBalance)
      .catch(
        onProblem<PayPalBalance>({
          available: [],
          unknownBecause: 'Reconciliation, which reads it, did not answer.',
        }),
      );
    const nowMs = await readClockMs(this.database);
    const outflows = await this.outflows(balance.asOf ?? new Date(nowMs - LAG_MS).toISOString(), exceptRunId);
    return { balance, outflows, nowMs };
  }
}
