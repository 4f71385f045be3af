import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { Lease, recover, type ServiceStore } from '#eventing';
import { SERVICE_DEFINITION, SERVICE_STORE, type ServiceDefinition } from '../definition.js';

import { PollingWorker } from '../polling-worker.js';

const LEASE_MS = 10_000;
/** Lets the other replicas halt, and lets what they were publishing reach the broker. */
const SETTLE_MS = 2_000;

/** Runs `outlay recover` by itself after a failover, on one replica. The others wait, halted. */
@Injectable()
export class FailoverRecovery extends PollingWorker {
  protected override readonly runsWhile = 'failed_over';
  private readonly lease = new Lease('failover-recovery', LEASE_MS);

  constructor(
    @Inject(SERVICE_DEFINITION) private readonly definition: ServiceDefinition,
    @Inject(SERVICE_STORE) private readonly store: ServiceStore,
  ) {
    super('Recovering from a failover', 1_000);
  }

  protected async run(stopping: AbortSignal): Promise<void> {
    const { definition, store, lease } = this;
    if (!(await lease.acquire(store.database))) return;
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
