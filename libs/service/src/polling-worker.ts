import {
  Inject,
  Injectable,
  type OnApplicationBootstrap,
  type OnApplicationShutdown,
  type Type,
} from '@nestjs/common';
import { Loop } from '#eventing';
import { RestoreMonitor } from './health/restore-monitor.js';
import { Logger } from './telemetry/logger.js';

/**
 * Background work that repeats while the database is fit for use. It stops after the last request has been answered,
 * and before the database is closed.
 */
export abstract class PollingWorker implements OnApplicationBootstrap, OnApplicationShutdown {
  @Inject(Logger) protected readonly logger!: Logger;
  @Inject(RestoreMonitor) private readonly restoreMonitor!: RestoreMonitor;
  private loop: Loop | undefined;

  /** `activity` names the work in logs. An interval of 0 switches it off. */
  constructor(
    private readonly activity: string,
    private readonly intervalMs: number,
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
      this.restoreMonitor.isFit && this.run(stopping);
    this.loop = new Loop(this.activity, this.intervalMs, run, this.logger).start();
    this.restoreMonitor.onChange(() => this.wake());
  }

  async onApplicationShutdown(): Promise<void> {
    await this.loop?.stop();
  }
}

/** A worker that only repeats one call of a provider. List it among a module's providers. */
export function repeating<Provided>(
  activity: string,
  intervalMs: number,
  provider: Type<Provided>,
  task: (provided: Provided) => Promise<boolean | void>,
): Type<PollingWorker> {
  @Injectable()
  class RepeatingWorker extends PollingWorker {
    constructor(@Inject(provider) private readonly provided: Provided) {
      super(activity, intervalMs);
    }

    protected run(): Promise<boolean | void> {
      return task(this.provided);
    }
  }
  return RepeatingWorker;
}
