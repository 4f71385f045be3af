import { Injectable } from '@nestjs/common';
import type { DomainEvent } from '#contracts';
import { Database, EventStore, readClockMs, type Transaction } from '#eventing';
import { stopPayments } from '../stops/stopping.js';
import { lockPayees, type Payees } from '../directory/payee-rows.js';
import { payeeStream } from '../directory/payee-state.js';

export interface PayeeChange {
  readonly tx: Transaction;
  readonly payees: Payees;
  /** By the database's clock. */
  readonly time: Date;
  readonly add: (event: DomainEvent & { data: { payeeId: string } }) => void;
}

/** Changes payees under their locks. Once a change has committed, no replica decides by what was there before. */
@Injectable()
export class PayeeChanges {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
  ) {}

  run<Result>(
    ids: readonly string[],
    decide: (change: PayeeChange) => Result | Promise<Result>,
    otherStreams: readonly string[] = [],
  ): Promise<Result> {
    return this.database.transaction(async (tx) => {
      const [, payees, nowMs] = await Promise.all([
        this.eventStore.lock(tx, [...ids.map(payeeStream), ...otherStreams]),
        lockPayees(tx, ids),
        readClockMs(tx),
      ]);
      const time = new Date(nowMs);
      const events: Parameters<PayeeChange['add']>[0][] = [];
      const result = await decide({ tx, payees, time, add: (event) => events.push(event) });
      await this.eventStore.record(
        tx,
        events.map((event) => ({ ...event, stream: payeeStream(event.data.payeeId), time })),
      );
      for (const { type, data } of events)
        if (type === 'payee.suspended')
          await stopPayments(tx, this.eventStore, 'suspension', data.payeeId, data.by);
      return result;
    });
  }
}
