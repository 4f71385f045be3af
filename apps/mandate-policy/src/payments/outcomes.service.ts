import { Injectable } from '@nestjs/common';
import { isFreed, type OutlayEvent } from '#contracts';
import { EventStore, type NewEvent, type Transaction } from '#eventing';
import { usedBy } from '../budgets/budget.js';
import { BudgetAggregate } from '../budgets/budget-aggregate.js';
import type { PaymentRow } from '../budgets/payment-row.js';
import { POLICY_ACTOR } from '../streams.js';
import { OutcomeWaitWorker } from './outcome-wait.worker.js';

type Recorded = OutlayEvent<'payment.outcome-recorded'>;

/** Applies the executor's outcomes to budgets. Nothing else settles or frees an approved reservation. */
@Injectable()
export class OutcomesService {
  constructor(
    private readonly eventStore: EventStore,
    private readonly watch: OutcomeWaitWorker,
  ) {}

  async book(tx: Transaction, events: readonly Recorded[]): Promise<void> {
    if (events.length === 0) return;
    const streams = await this.eventStore.lock(
      tx,
      events.map(({ data }) => data.rootId),
    );
    const budgets = await BudgetAggregate.load(
      tx,
      events.map(({ data }) => data.paymentId),
    );
    const revived = new Set<string>();
    for (const event of events) {
      const { paymentId, outcome } = event.data;
      const payment = budgets.payment(paymentId);
      if (!isNews(payment, event)) continue;
      const booked = streams.add<'payment.booked'>({
        type: 'payment.booked',
        stream: payment.stream,
        causedBy: event.id,
        traceparent: event.traceparent,
        data: { paymentId, rootId: payment.stream, outcome, outcomePosition: event.streamposition },
      });
      budgets.apply(booked.event);
      if (isFreed(payment.status) && !isFreed(outcome.status))
        payment.budget_ids.forEach((id) => revived.add(id));
    }
    await streams.flush();
    await budgets.save(tx);
    await this.pause(
      tx,
      [...revived].filter((id) => usedBy(budgets.budget(id)) > budgets.budget(id).cap),
    );
    tx.afterCommit(() => this.watch.wake());
  }

  /** A freed payment proved to have been paid, and its budget had been used again meanwhile. */
  private async pause(tx: Transaction, budgetIds: readonly string[]): Promise<void> {
    if (budgetIds.length === 0) return;
    const mandates = await tx.query<{ mandateId: string; rootId: string }>(
      `SELECT id AS "mandateId", root_id AS "rootId" FROM mandates
       WHERE status = 'active' AND (id = ANY($1) OR (task IS NULL AND root_id = ANY($1)))`,
      [budgetIds],
    );
    const why = {
      reason: 'A payment that had been freed proved to be paid, which took the mandate over its total.',
      by: POLICY_ACTOR,
    };
    await this.eventStore.record(
      tx,
      mandates.map((mandate): NewEvent => ({
        type: 'mandate.paused',
        stream: mandate.rootId,
        data: { ...mandate, ...why },
      })),
    );
  }
}

/** Goes by stream position, never by arrival. Money that moved stays spent, whatever is reported later. */
function isNews(payment: PaymentRow, { streamposition, data }: Recorded): boolean {
  if (payment.approval_position === null)
    throw new RangeError(`Payment ${payment.id} has an outcome but was never approved`);
  return (
    streamposition > payment.outcome_position && (payment.status !== 'paid' || data.outcome.status === 'paid')
  );
}
