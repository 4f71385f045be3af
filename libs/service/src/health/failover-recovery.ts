import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { Lease, Loop, recover, type ServiceStore } from '#eventing';
import { SERVICE_DEFINITION, SERVICE_STORE, type ServiceDefinition } from '../definition.js';

import { Logger } from '../telemetry/logger.js';
import { RestoreMonitor } from './restore-monitor.js';

const LEASE_MS = 10_000;
/** Lets the other replicas halt, and lets what they were publishing reach the broker. */
const SETTLE_MS = 2_000;

/** Runs `outlay recover` by itself after a failover, on one replica. The others wait, halted. */
@Injectable()
export class FailoverRecovery implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly lease = new Lease('failover-recovery', LEASE_MS);
  private readonly loop: Loop;

  constructor(
    @Inject(SERVICE_DEFINITION) private readonly definition: ServiceDefinition,
    @Inject(SERVICE_STORE) private readonly store: ServiceStore,

    private readonly restoreMonitor: RestoreMonitor,
    private readonly logger: Logger,
  ) {
    this.loop = new Loop('Recovering from a failover', 1_000, (stopping) => this.run(stopping), logger);
  }

  onApplicationBootstrap(): void {
    this.loop.start();
  }

  onApplicationShutdown(): Promise<void> {
    return this.loop.stop();
  }

  private async run(stopping: AbortSignal): Promise<void> {
    const { definition, store, lease } = this;
    if (this.restoreMonitor.status.state !== 'failed_over' || !(await lease.acquire(store.database))) return;
    const renewal = setInterval(() => void lease.acquire(store.database).catch(() => false), LEASE_MS / 4);
    try {
      await sleep(SETTLE_MS, undefined, { signal: stopping });
      const events = await recover(store, {
        projection: definition.projection,
        isAfterFailover: true,
        beforeResuming: async (mayLackEvents) => definition.recover?.(store, { mayLackEvents }),
        onProgress: () => stopping.throwIfAborted(),
      });
      if (events !== undefined) this.logger.warn({ events }, 'Recovered from a failover');
    } finally {
      clearInterval(renewal);
    }
  }
}
