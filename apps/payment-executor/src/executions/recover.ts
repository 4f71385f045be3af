import { isFinal, PAYMENT_STATUSES } from '#contracts';
import { hasEventType, parseStoredEvent, type ServiceStore } from '#eventing';
import type { Recovery } from '#service';
import { noteRecovery } from './payout-state.repository.js';
import { streamOf } from './executions.repository.js';
import { enqueue, makeAllDue } from './work.repository.js';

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
    const rows = await tx.query<{ message: string }>(
      `SELECT DISTINCT ON (stream) message FROM executions JOIN events ON stream = $1 || payment_id AND ${hasEventType('payment.attempt-started')}
       WHERE status <> ALL($2)
          OR (status <> 'paid' AND progress::text LIKE '%"resolution":%')`,
      [streamOf(''), PAYMENT_STATUSES.filter(isFinal)],
    );
    const approvals = rows.map(({ message }) => {
      const {
        data,
        causationid: eventId,
        traceparent,
      } = parseStoredEvent<'payment.attempt-started'>(message).event;
      return { paymentId: data.paymentId, rootId: data.rootId, eventId, traceparent, terms: data.terms };
    });
    await enqueue(tx, approvals);
    await makeAllDue(tx);
  });
}
