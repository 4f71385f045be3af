import { readEvents, readValues, type Sql } from '#eventing';
import { epochMs } from '../store/lists.js';
import type { PaymentRecord, SourcedObservation } from './records.js';

const PAYMENTS = `
  SELECT id, decision, ${epochMs('decided_at')} AS "decidedAt", amount, currency, rail, account, outcome,
    ${epochMs('paid_at')} AS "paidAt", transfer_id AS "transferId", item_id AS "itemId", is_resolved AS "isResolved",
    is_escalated AS "isEscalated", array_remove(ARRAY[first_transfer_id], NULL) AS "otherIds"
  FROM payments`;

const observationsBy = (column: string): string => `
  SELECT source, transaction_id AS "transactionId", kind, state, ${epochMs('at')} AS at, amount, currency,
    string_to_array(accounts, ' ') AS accounts, payment_id AS "paymentId", related_id AS "relatedId"
  FROM observations WHERE ${column} = ANY($1)`;

const OBSERVATIONS = ['transaction_id', 'payment_id', 'related_id'].map(observationsBy).join(' UNION ALL ');

export interface Linked {
  /** Every id whose records are all here. */
  readonly subjects: string[];
  readonly payments: PaymentRecord[];
  readonly observations: SourcedObservation[];
}

/** Follows ids and references from the subjects until nothing new turns up. An observation may come more than once. */
export async function readLinked(sql: Sql, subjects: readonly string[]): Promise<Linked> {
  const known = new Set(subjects);
  const payments = new Map<string, PaymentRecord>();
  let observations: SourcedObservation[] = [];
  for (let fresh = [...known]; fresh.length > 0;) {
    const [found, seen] = await Promise.all([
      sql.query<PaymentRecord>(
        `${PAYMENTS} WHERE id = ANY($1) UNION ALL ${PAYMENTS} WHERE transfer_id = ANY($1)
       UNION ALL ${PAYMENTS} WHERE first_transfer_id = ANY($1)`,
        [fresh],
      ),
      sql.query<SourcedObservation>(OBSERVATIONS, [fresh]),
    ]);
    for (const payment of found) payments.set(payment.id, payment);
    observations = observations.concat(seen);
    const named = [
      ...found.flatMap(({ id, transferId, otherIds = [] }) => [id, transferId, ...otherIds]),
      ...seen.flatMap(({ transactionId, paymentId, relatedId }) => [transactionId, paymentId, relatedId]),
    ];
    fresh = [...new Set(named)].filter((id) => id !== null).filter((id) => !known.has(id));
    for (const id of fresh) known.add(id);
  }
  await addIdsFromWebhooks(sql, payments, observations);
  return { subjects: [...known], payments: [...payments.values()], observations };
}

/** A webhook under another transaction id is of the same payout if it names the same item. Few payments have one. */
async function addIdsFromWebhooks(
  sql: Sql,
  payments: Map<string, PaymentRecord>,
  observations: readonly SourcedObservation[],
): Promise<void> {
  const doubtful = observations.flatMap(({ source, kind, paymentId, transactionId }) => {
    const payment = source === 'webhook' && kind === 'payment' && payments.get(paymentId ?? '');
    return payment && payment.itemId !== null && payment.transferId !== transactionId ? payment.id : [];
  });
  if (doubtful.length === 0) return;
  const ids = await readValues(sql, 'SELECT event_id FROM webhooks WHERE payment_id = ANY($1)', [doubtful]);
  const streams = ids.map((id) => `webhook:${id}`);
  for (const { data } of await readEvents(sql, streams, 'webhook.received')) {
    const payment = payments.get(data.sighting?.paymentId ?? '');
    if (!payment?.itemId || !data.sighting || !data.references.includes(payment.itemId)) continue;
    payments.set(payment.id, {
      ...payment,
      otherIds: [...new Set([...(payment.otherIds ?? []), data.sighting.transactionId])],
    });
  }
}

/** Only a row of PayPal's books without a reference needs them. */
export async function readInFlight(
  sql: Sql,
  observations: readonly SourcedObservation[],
): Promise<PaymentRecord[]> {
  const unmarked = observations.filter(({ source, paymentId }) => source !== 'webhook' && paymentId === null);
  if (unmarked.length === 0) return [];
  return sql.query<PaymentRecord>(
    `${PAYMENTS} WHERE is_unsettled AND transfer_id IS NULL AND rail <> 'order' AND -amount::numeric = ANY($1::numeric[])`,
    [[...new Set(unmarked.map(({ amount }) => amount))]],
  );
}

const MAX_PAYMENTS = 100;

/** The transfer itself, the one that it undoes, and the refunds of it. A reference that anyone can copy links nothing. */
const PAYMENTS_OF = `
  WITH linked AS (
    SELECT $1::text AS id, 0 AS rank
    UNION SELECT related_id, 1 FROM observations WHERE transaction_id = $1 AND related_id IS NOT NULL
    UNION SELECT transaction_id, 2 FROM webhooks WHERE related_id = $1
  ), found AS (
    SELECT payment_id AS id, rank FROM linked JOIN matches ON transaction_id = linked.id
    UNION ALL SELECT payments.id, rank + 0.5 FROM linked JOIN payments ON transfer_id = linked.id
    UNION ALL SELECT id, 2 FROM payments WHERE capture_id = $1 AND decision = 'approved'
  )
  SELECT id FROM found JOIN payments USING (id) GROUP BY id, outcome, decided_at
  ORDER BY min(rank), outcome IS DISTINCT FROM 'paid', decided_at, id LIMIT $2`;

export async function paymentIdsOf(sql: Sql, reference: string): Promise<string[]> {
  return reference.includes('\0') ? [] : readValues(sql, PAYMENTS_OF, [reference, MAX_PAYMENTS]);
}
