import { Inject, Injectable } from '@nestjs/common';
import { OutboxRelay, type ServiceStore } from '#eventing';
import { SERVICE_DEFINITION, SERVICE_STORE, type ServiceDefinition } from '../definition.js';
import { PollingWorker } from '../polling-worker.js';

@Injectable()
export class OutboxWorker extends PollingWorker {
  private readonly relay: OutboxRelay;

  constructor(
    @Inject(SERVICE_STORE) { database, transport }: ServiceStore,
    @Inject(SERVICE_DEFINITION) { gatherMs }: ServiceDefinition,
  ) {
    super('Publishing', 1_000);
    // A stop is confirmed only once it is published, so this must not queue behind requests.
    this.relay = new OutboxRelay(database.reserved, transport, gatherMs);
  }

  protected run(): Promise<boolean> {
    return this.relay.publishBatch();
  }
}
