import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import { RECORD_TOPICS } from '#contracts';
import type { EventFilter, SignedEvent, Transaction } from '#eventing';
import { Sequencer } from './sequencer.js';

@Controller()
export class ChainEventsController {
  constructor(private readonly sequencer: Sequencer) {}

  @EventPattern(RECORD_TOPICS, { types: 'any' } satisfies EventFilter)
  chain(@Payload() events: SignedEvent[], @Ctx() tx: Transaction): Promise<void> {
    return this.sequencer.receive(tx, events);
  }
}
