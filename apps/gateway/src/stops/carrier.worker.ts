import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { PollingWorker, Problem } from '#service';
import { CarrierService } from './carrier.service.js';

const RETRY_MS = 200;
/** Longer than a restart takes. */
const WARN_AFTER_MS = 30_000;

/** Keeps the executor's permit alive. It logs an outage once, and not every attempt. */
@Injectable()
export class CarrierWorker extends PollingWorker {
  private carriedAt = performance.now();
  private hasWarned = false;

  constructor(private readonly carrier: CarrierService) {
    super('Carrying stops to the executor', 1_000);
  }

  protected async run(stopping: AbortSignal): Promise<boolean> {
    let cause = 'A stop has not reached the broker.';
    const isCarried = await this.carrier.carry(stopping).catch((error: unknown) => {
      if (!(error instanceof Problem)) throw error;
      cause = error.message;
      return false;
    });
    if (isCarried) {
      this.carriedAt = performance.now();
      this.hasWarned = false;
      return false;
    }
    if (!this.hasWarned && performance.now() - this.carriedAt > WARN_AFTER_MS) {
      this.hasWarned = true;
      this.logger.warn({ cause }, 'The executor cannot be told of stops, so it sends nothing');
    }
    return sleep(RETRY_MS, true);
  }
}
