import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import type { Topic } from '#contracts';
import type { EventFilter, StoredEvent, Transaction } from '#eventing';
import { FreezeService } from '../stops/freeze.service.js';
import { OutcomesService } from './outcomes.service.js';

const RECORDED = 'payment.outcome-recorded';
const HALTED = 'executor.halted';

@Controller()
export class OutcomesEventsController {
  constructor(
    private readonly outcomes: OutcomesService,
    private readonly freezes: FreezeService,
  ) {}

  @EventPattern<Topic>('payments', { types: [RECORDED, HALTED] } satisfies EventFilter)
  async book(
    @Payload() events: StoredEvent<typeof RECORDED | typeof HALTED>[],
    @Ctx() tx: Transaction,
  ): Promise<void> {
    await this.outcomes.book(
      tx,
      events.flatMap(({ event }) => (event.type === RECORDED ? [event] : [])),
    );
    // Last, as decisions too take the freeze's lock after their roots'.
    for (const { event } of events) if (event.type === HALTED) await this.freezes.freezeFor(tx, event);
  }
}
