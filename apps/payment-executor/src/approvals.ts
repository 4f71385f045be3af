import { Injectable } from '@nestjs/common';
import type { OutlayEvent } from '#contracts';
import type { EventHandler, StoredEvent, Transaction } from '#eventing';
import { Dispatcher } from './dispatcher.js';
import type { Approval } from './rules/progress.js';
import { enqueue } from './store/work.js';

export const APPROVED = 'outlay.payment.approved.v1';

export function approvalOf({ id, time, traceparent, data }: OutlayEvent<typeof APPROVED>): Approval {
  const { rail, amount, currency, account, captureId } = data.instruction;
  const terms = { rail, amount, currency, account, captureId, approvedAt: time, deadline: data.deadline };
  return { paymentId: data.paymentId, rootId: data.rootId, eventId: id, traceparent, terms };
}

/** Only queues, so no payment holds up its partition. One that is queued again finds its own history, and is not resent. */
@Injectable()
export class ApprovalHandler implements EventHandler {
  constructor(private readonly dispatcher: Dispatcher) {}

  async handle(tx: Transaction, events: readonly StoredEvent[]): Promise<void> {
    await enqueue(
      tx,
      (events as readonly StoredEvent<typeof APPROVED>[]).map(({ event }) => approvalOf(event)),
    );
    tx.afterCommit(() => this.dispatcher.wake());
  }
}
