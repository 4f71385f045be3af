import { Inject, Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { checkRestoreStatus, Loop, type RestoreStatus, type ServiceStore } from '#eventing';
import { SERVICE_STORE } from '../definition.js';
import { Logger } from '../telemetry/logger.js';

const INTERVAL_MS = 1_000;

/** Knows whether the database may be used, and tells those who must stop while it may not. */
@Injectable()
export class RestoreMonitor implements OnApplicationBootstrap, OnApplicationShutdown {
  status: RestoreStatus = { state: 'unverified', reason: 'The service is starting.' };
  private readonly listeners: (() => void | Promise<void>)[] = [];
  private readonly loop: Loop;

  constructor(
    @Inject(SERVICE_STORE) private readonly store: ServiceStore,
    private readonly logger: Logger,
  ) {
    this.loop = new Loop('Checking the database', INTERVAL_MS, () => this.check(), logger);
  }

  get isFit(): boolean {
    return this.status.state === 'fit';
  }

  /** Called when `isFit` changes. The next check waits for it. */
  onChange(listener: () => void | Promise<void>): void {
    this.listeners.push(listener);
  }

  async onApplicationBootstrap(): Promise<void> {
    await this.check();
    this.loop.start();
  }

  onApplicationShutdown(): Promise<void> {
    return this.loop.stop();
  }

  private async check(): Promise<void> {
    const { status: before, isFit: wasFit } = this;
    const status = (this.status = await checkRestoreStatus(this.store));
    if (status.state !== 'fit' && (before.state === 'fit' || before.reason !== status.reason))
      this.logger.error({ reason: status.reason }, 'Halted');
    if (this.isFit !== wasFit) for (const listener of this.listeners) await listener();
  }
}
