import { Controller } from '@nestjs/common';
import { Ctx, EventPattern, Payload } from '@nestjs/microservices';
import type { Topic } from '#contracts';
import type { EventFilter, StoredEvent, Transaction } from '#eventing';
import { enqueue } from '../executions/work.repository.js';
import { APPROVED, approvalOf } from '../rules/execution-state.js';
import { DispatchWorker } from './dispatch.worker.js';

@Controller()
export class ApprovalsEventsController {
  constructor(private readonly dispatcher: DispatchWorker) {}

  /** Only queues, so no payment holds up its partition. One that is queued again finds its own history, and is not resent. */
  @EventPattern<Topic>('decisions.approved', { types: [APPROVED] } satisfies EventFilter)
  async enqueue(@Payload() events: StoredEvent<typeof APPROVED>[], @Ctx() tx: Transaction): Promise<void> {
    await enqueue(
      tx,
      events.map(({ event }) => approvalOf(event)),
    );
    tx.afterCommit(() => this.dispatcher.wake());
  }
}
