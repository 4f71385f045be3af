import {
  Inject,
  Injectable,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
  type Type,
} from '@nestjs/common';
import { Database, Lease, Loop, type RestoreStatus } from '#eventing';
import { SETTINGS } from './definition.js';
import { RestoreMonitor } from './health/restore-monitor.js';
import { Logger } from './telemetry/logger.js';

/**
 * Background work that repeats while the database is fit for use. It stops after the last request has been answered,
 * and before the database is closed.
 */
export abstract class PollingWorker implements OnApplicationBootstrap, OnApplicationShutdown {
  @Inject(Logger) protected readonly logger!: Logger;
  @Inject(RestoreMonitor) private readonly restoreMonitor!: RestoreMonitor;
  protected readonly runsWhile: RestoreStatus['state'] = 'fit';
  private loop: Loop | undefined;

  /** `activity` names the work in logs. An interval of 0 switches it off. */
  constructor(
    private readonly activity: string,
    protected readonly intervalMs: number,
  ) {}

  /** Answering true means that more is waiting, so it runs again at once. A failure is logged and retried. */
  protected abstract run(stopping: AbortSignal): Promise<boolean | void>;

  /** Runs it without waiting out the interval. */
  wake(): void {
    this.loop?.wake();
  }

  onApplicationBootstrap(): void {
    if (this.intervalMs === 0) return;
    const run = async (stopping: AbortSignal): Promise<boolean | void> =>
      this.restoreMonitor.status.state === this.runsWhile && this.run(stopping);
    this.loop = new Loop(this.activity, this.intervalMs, run, this.logger).start();
    this.restoreMonitor.onChange(() => this.wake());
  }

  async onApplicationShutdown(): Promise<void> {
    await this.loop?.stop();
  }
}

/**
 * A worker that only repeats one call of a provider. List it among a module's providers. With `leaseName` the call is
 * made by one replica in each interval, and not at the start.
 */
export function repeating<Provided, Settings>(
  activity: string,
  intervalMs: number | ((settings: Settings) => number),
  provider: Type<Provided>,
  task: (provided: Provided) => Promise<unknown>,
  leaseName?: string,
): Type<PollingWorker> {
  @Injectable()
  class RepeatingWorker extends PollingWorker {
    private readonly lease = leaseName && new Lease(leaseName, this.intervalMs);
    private readonly firstAt = Date.now() + this.intervalMs / 2;

    constructor(
      @Inject(provider) private readonly provided: Provided,
      @Inject(SETTINGS) settings: Settings,
      private readonly database: Database,
    ) {
      super(activity, typeof intervalMs === 'number' ? intervalMs : intervalMs(settings));
    }

    protected async run(): Promise<boolean> {
      if (this.lease && (Date.now() < this.firstAt || !(await this.lease.acquire(this.database))))
        return false;
      return (await task(this.provided)) === true;
    }
  }
  return RepeatingWorker;
}
