import { Injectable } from '@nestjs/common';
import type { Counter } from 'prom-client';
import { isSharedBudgetId, usedIn, type PaymentRow } from '#spending';
import { isFreed, type EventData, type OutlayEvent } from '#contracts';
import { causeOf, EventStore, type NewEvent, type Transaction } from '#eventing';
import { Logger, Metrics } from '#service';
import { HoldsService } from '../holds/holds.service.js';
import { OutcomeWaitWorker } from '../payments/outcome-wait.worker.js';
import { lockRoots } from '../state/root-locks.js';
import { chargeBudgets, PaymentUpdate } from '../state/save.js';
import { stopPayments } from '../stops/stopping.js';
import { POLICY_ACTOR } from '../streams.js';
import { feeExceededEvent } from './fee-exceeded.js';

type Recorded = OutlayEvent<'payment.outcome-recorded'>;

/** Applies the executor's outcomes to budgets. Nothing else settles or frees an approved reservation. */
@Injectable()
export class OutcomesService {
  private readonly feesExceeded: Counter;

  constructor(
    private readonly eventStore: EventStore,
    private readonly watch: OutcomeWaitWorker,
    private readonly holds: HoldsService,
    private readonly logger: Logger,
    metrics: Metrics,
  ) {
    this.feesExceeded = metrics.counter(
      'outlay_fees_exceeded_total',
      'Payouts whose fee was more than had been reserved for it.',
    );
  }

  async book(tx: Transaction, events: readonly Recorded[]): Promise<void> {
    if (events.length === 0) return;
    const streams = await lockRoots(
      tx,
      this.eventStore,
      events.map(({ data }) => data.rootId),
    );
    const update = await PaymentUpdate.read(
      tx,
      events.map(({ data }) => data.paymentId),
    );
    const revived = new Map<string, PaymentRow>();
    for (const event of events) {
      const { paymentId, outcome, stop, isUnclaimed } = event.data;
      const payment = update.payment(paymentId);
      if (!isNews(payment, event)) continue;
      const place = { stream: payment.stream, causedBy: event.id, traceparent: event.traceparent };
      const booked = streams.add<'payment.booked'>({
        type: 'payment.booked',
        data: {
          paymentId,
          rootId: payment.stream,
          outcome,
          outcomePosition: event.streamposition,
          stop,
          isUnclaimed,
        },
        ...place,
      });
      const after = update.apply(booked.event);
      const exceeded = feeExceededEvent(payment, after);
      if (exceeded) {
        streams.add({ ...exceeded, ...place });
        tx.afterCommit(() => this.alert(exceeded.data));
      }
      if (isFreed(payment.status) && !isFreed(outcome.status)) revived.set(paymentId, after);
    }
    const [, changes] = await Promise.all([streams.flush(), update.save(tx)]);
    const state = await chargeBudgets(tx, changes);
    await this.pause(
      tx,
      [...revived.values()]
        .flatMap(({ budget_ids: ids }) => ids)
        .filter((id) => !isSharedBudgetId(id) && usedIn(state.budget(id)) > state.budget(id).cap),
    );
    tx.afterCommit(() => this.watch.wake());
    tx.afterCommit(() => void this.endDuplicates([...revived.values()]));
  }

  private alert({ paymentId, allowance, fee }: EventData<'payment.fee-exceeded'>): void {
    this.feesExceeded.inc();
    this.logger.error(
      { paymentId, allowance, fee },
      'PayPal charged more than was reserved. Raise OUTLAY_PAYOUT_FEE_PERCENT or OUTLAY_PAYOUT_FEE_MINIMUM',
    );
  }

  /** Those holds may be under other roots, whose locks the booking cannot take. */
  private async endDuplicates(revived: readonly PaymentRow[]): Promise<void> {
    for (const payment of revived)
      await this.holds.endDuplicatesOf(payment).catch((error: unknown) => {
        this.logger.warn(
          { paymentId: payment.id, cause: causeOf(error) },
          'Holds for the same invoice end only when they are answered',
        );
      });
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
    for (const { mandateId } of mandates)
      await stopPayments(tx, this.eventStore, 'pause', mandateId, POLICY_ACTOR);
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
