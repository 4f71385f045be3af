import { Injectable } from '@nestjs/common';
import { Database } from '#eventing';
import { PollingWorker } from '#service';
import { dropDeadLoads } from './loads.js';

@Injectable()
export class DeadLoadsWorker extends PollingWorker {
  constructor(private readonly database: Database) {
    super('Dropping unfinished imports', 3_600_000);
  }

  protected run(): Promise<void> {
    return dropDeadLoads(this.database);
  }
}
