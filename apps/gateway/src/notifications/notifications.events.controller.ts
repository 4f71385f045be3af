import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import type { EventFilter, StoredEvent, Transaction } from '#eventing';
import { mayTrigger, NOTIFIED_TOPICS, NOTIFIED_TYPES } from './notice.js';
import { ReceiversService } from './receivers.service.js';

@Controller()
export class NotificationsEventsController {
  constructor(private readonly receivers: ReceiversService) {}

  @EventPattern(NOTIFIED_TOPICS, { types: NOTIFIED_TYPES, mayMatter: mayTrigger } satisfies EventFilter)
  notify(@Payload() events: StoredEvent[], @Ctx() tx: Transaction): Promise<void> {
    return this.receivers.notify(tx, events);
  }
}
