import { isFinal, PAYMENT_STATUSES } from '#contracts';
import { readEvents, type ServiceStore } from '#eventing';
import type { Recovery } from '#service';
import { noteRecovery } from './payout-state.repository.js';
import { streamOf } from './executions.repository.js';
import { enqueue, makeAllDue } from './work.repository.js';

const AT_ONCE = 500;

/**
 * Queues every open payment again from its own events, since the topic may no longer hold its approval.
 * Whether it may have been sent is settled when it next comes due.
 */
export async function requeueOpenPayments(
  { database }: ServiceStore,
  { mayLackEvents }: Recovery,
): Promise<void> {
  await database.transaction(async (tx) => {
    await noteRecovery(tx, mayLackEvents);
    const open = await tx.query<{ id: string }>(
      `SELECT payment_id AS id FROM executions
       WHERE status <> ALL($1) OR (status <> 'paid' AND progress::text LIKE '%"resolution":%')`,
      [PAYMENT_STATUSES.filter(isFinal)],
    );
    while (open.length > 0) {
      const streams = open.splice(-AT_ONCE).map(({ id }) => streamOf(id));
      const attempts = await readEvents(tx, streams, 'payment.attempt-started');
      await enqueue(
        tx,
        attempts.map(({ data: { paymentId, rootId, terms }, causationid: eventId, traceparent }) => ({
          paymentId,
          rootId,
          eventId,
          traceparent,
          terms,
        })),
      );
    }
    await makeAllDue(tx);
  });
}
