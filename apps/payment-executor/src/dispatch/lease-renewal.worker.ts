import { Inject, Injectable } from '@nestjs/common';
import { PollingWorker, SETTINGS } from '#service';
import type { ExecutorSettings } from '../settings.js';
import { DispatchWorker } from './dispatch.worker.js';

@Injectable()
export class LeaseRenewalWorker extends PollingWorker {
  constructor(
    @Inject(SETTINGS) { leaseMs }: ExecutorSettings,
    private readonly dispatcher: DispatchWorker,
  ) {
    super('Renewing leases', leaseMs / 4);
  }

  protected run(): Promise<void> {
    return this.dispatcher.renewLeases();
  }
}
