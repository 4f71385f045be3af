import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import type { Topic } from '#contracts';
import type { EventFilter, StoredEvent, Transaction } from '#eventing';
import { FreezeService } from './freeze.service.js';

const OPENED = 'finding.opened';

@Controller()
export class FindingsEventsController {
  constructor(private readonly freezes: FreezeService) {}

  @EventPattern<Topic>('findings', { types: [OPENED] } satisfies EventFilter)
  async freeze(@Payload() events: StoredEvent<typeof OPENED>[], @Ctx() tx: Transaction): Promise<void> {
    for (const { event } of events) if (event.data.freeze) await this.freezes.freezeFor(tx, event);
  }
}
