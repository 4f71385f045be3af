import { Injectable } from '@nestjs/common';
import { PollingWorker } from '#service';
import { DeliveriesRepository } from './deliveries.repository.js';

@Injectable()
export class DeliveryPruningWorker extends PollingWorker {
  constructor(private readonly deliveries: DeliveriesRepository) {
    super('Pruning notifications', 3_600_000);
  }

  protected run(): Promise<boolean> {
    return this.deliveries.prune();
  }
}
