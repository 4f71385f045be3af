import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import type { Topic } from '#contracts';
import type { EventFilter, StoredEvent, Transaction } from '#eventing';
import { OutcomesService } from './outcomes.service.js';

const RECORDED = 'payment.outcome-recorded';

@Controller()
export class OutcomesEventsController {
  constructor(private readonly outcomes: OutcomesService) {}

  @EventPattern<Topic>('payments', { types: [RECORDED] } satisfies EventFilter)
  book(@Payload() events: StoredEvent<typeof RECORDED>[], @Ctx() tx: Transaction): Promise<void> {
    return this.outcomes.book(
      tx,
      events.map(({ event }) => event),
    );
  }
}
