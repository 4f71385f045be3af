import { Injectable } from '@nestjs/common';
import { Database, EventStore, type NewEvent } from '#eventing';
import { PollingWorker } from '#service';
import { readPaymentRows } from '../state/payment-rows.js';
import { lockRoots } from '../state/root-locks.js';

const EXPIRY_BATCH = 200;

/** Nothing has been sent for a hold, so a timer may free it. */
@Injectable()
export class HoldExpiryWorker extends PollingWorker {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
  ) {
    super('Expiring holds', 1_000);
  }

  protected async run(): Promise<boolean> {
    const overdue = await this.database.query<{ id: string; stream: string }>(
      `SELECT id, stream FROM payments WHERE status = 'held' AND run_id IS NULL AND hold_expires_at < now() LIMIT ${EXPIRY_BATCH}`,
    );
    if (overdue.length === 0) return false;
    await this.database.transaction(async (tx) => {
      await lockRoots(
        tx,
        this.eventStore,
        overdue.map(({ stream }) => stream),
      );
      const newEvents = (
        await readPaymentRows(
          tx,
          overdue.map(({ id }) => id),
        )
      )
        .filter(({ status }) => status === 'held')
        .map(({ id, stream }): NewEvent => ({
          type: 'payment.hold-expired',
          stream,
          data: { paymentId: id, rootId: stream },
        }));
      await this.eventStore.record(tx, newEvents);
    });
    return true;
  }
}
