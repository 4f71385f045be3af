import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import type { EventFilter, SignedEvent, Transaction } from '#eventing';
import { MatchingWorker } from '../matching/matching.worker.js';
import { PROJECTED_TYPES, projectPayments, type ProjectedEvent } from './payment-projection.js';

@Controller()
export class PaymentsEventsController {
  constructor(private readonly matching: MatchingWorker) {}

  @EventPattern(['mandates', 'payments'], { types: PROJECTED_TYPES } satisfies EventFilter)
  async project(@Payload() events: SignedEvent<ProjectedEvent>[], @Ctx() tx: Transaction): Promise<void> {
    await projectPayments(
      tx,
      events.map(({ event }) => event),
    );
    tx.afterCommit(() => this.matching.wake());
  }
}
