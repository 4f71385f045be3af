import { Injectable } from '@nestjs/common';
import { PollingWorker } from '../polling-worker.js';
import { EventTransportStrategy } from './event-transport.strategy.js';

@Injectable()
export class DeadLetterWorker extends PollingWorker {
  constructor(private readonly events: EventTransportStrategy) {
    super('Replaying set-aside messages', 2_000);
  }

  protected async run(): Promise<boolean> {
    return this.events.subscription !== undefined && this.events.consumer.replayDeadLetters();
  }
}
