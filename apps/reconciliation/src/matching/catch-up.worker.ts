import { Injectable } from '@nestjs/common';
import { PollingWorker } from '#service';
import { SECOND_MS } from '../spans.js';
import { MatchingWorker } from './matching.worker.js';

/** Apart from matching, which goes on while the broker is down. */
@Injectable()
export class CatchUpWorker extends PollingWorker {
  constructor(private readonly matching: MatchingWorker) {
    super('Catching up', SECOND_MS);
  }

  protected run(): Promise<void> {
    return this.matching.catchUp();
  }
}
