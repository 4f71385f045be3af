import type { EventType, OutlayEvent } from '#contracts';
import type { Sql } from '#eventing';
import { enqueue } from '../store/queue.js';

export const PROJECTED_TYPES = [
  'payment.approved',
  'payment.held',
  'payment.scheduled',
  'payment.denied',
  'payment.rejected',
  'payment.hold-expired',
  'payment.outcome-recorded',
  'payment.escalated',
] as const satisfies readonly EventType[];

export type ProjectedEvent = OutlayEvent<(typeof PROJECTED_TYPES)[number]>;

function decisionIn({ type, time, data }: ProjectedEvent): object[] {
  if (!('proposal' in data)) return [];
  const { paymentId: id, agent, task, proposal } = data;
  const common = { id, decidedAt: time, agent, task, mandateId: proposal.mandateId };
  if (type === 'payment.denied') {
    const { amount, currency } = proposal;
    return [{ ...common, decision: 'denied', rule: data.breaches[0]?.rule, amount, currency }];
  }
  if (type === 'payment.held') return [{ ...common, decision: 'held', ...data.instruction }];
  if (type === 'payment.scheduled') return [{ ...common, decision: 'scheduled', ...data.instruction }];
  const approver = data.approvers?.map(({ name }) => name).join(', ') ?? data.review?.by.name;
  const { invoice, audience, intent, metadata } = proposal;
  const documentIds = data.documents?.map((document) => document.id);
  return [
    {
      ...common,
      decision: 'approved',
      documentIds,
      approver,
      invoice,
      audience,
      intent,
      metadata,
      ...data.instruction,
    },
  ];
}

/** A payment only moves on, from held to scheduled to approved, so a repeat only adds what release 1 did not keep. */
async function storeDecisions(tx: Sql, decisions: readonly object[]): Promise<void> {
  if (decisions.length === 0) return;
  await tx.query(
    `INSERT INTO payments (id, decision, decided_at, rule, agent, task, mandate_id, approver, amount, currency, rail,
       payee_id, payee_name, account, capture_id, invoice, audience, intent, metadata, document_ids)
     SELECT DISTINCT ON (id) * FROM json_to_recordset($1) AS given (id text, decision text, "decidedAt" timestamptz,
       rule text, agent text, task text, "mandateId" text, approver text, amount text, currency text, rail text,
       "payeeId" text, "payeeName" text, account text, "captureId" text, invoice text, audience text, intent text,
       metadata jsonb, "documentIds" text[])
     ORDER BY id, decision = 'held', decision = 'scheduled'
     ON CONFLICT (id) DO UPDATE SET (decision, decided_at, rule, agent, task, mandate_id, approver, amount, currency, rail,
       payee_id, payee_name, account, capture_id, invoice, audience, intent, metadata, document_ids) = (excluded.decision,
       excluded.decided_at, excluded.rule, excluded.agent,
       excluded.task, excluded.mandate_id, excluded.approver, excluded.amount, excluded.currency, excluded.rail,
       excluded.payee_id, excluded.payee_name, excluded.account, excluded.capture_id, excluded.invoice,
       excluded.audience, excluded.intent, excluded.metadata, excluded.document_ids)
     WHERE coalesce(payments.decision, 'held') = 'held'
       OR (excluded.decision = 'approved' AND (payments.decision = 'scheduled' OR payments.intent IS NULL))`,
    [JSON.stringify(decisions)],
  );
}

function outcomeIn({ type, time, streamposition: position, data }: ProjectedEvent): object[] {
  if (type !== 'payment.outcome-recorded') return [];
  const { status, paypalIds: ids, fee, resolution } = data.outcome;
  const transferId = ids.transactionId ?? ids.refundId ?? ids.captureId;
  const paidAt = status === 'paid' ? (data.paidAt ?? time) : undefined;
  const isResolved = resolution !== undefined;
  return [
    { id: data.paymentId, status, position, paidAt, transferId, itemId: ids.payoutItemId, fee, isResolved },
  ];
}

async function storeOutcomes(tx: Sql, outcomes: readonly object[]): Promise<void> {
  if (outcomes.length === 0) return;
  await tx.query(
    `INSERT INTO payments (id, outcome, outcome_position, paid_at, transfer_id, item_id, fee, is_resolved)
     SELECT DISTINCT ON (id) * FROM json_to_recordset($1) AS given (id text, status text, position bigint,
       "paidAt" timestamptz, "transferId" text, "itemId" text, fee jsonb, "isResolved" boolean)
     ORDER BY id, position DESC
     ON CONFLICT (id) DO UPDATE SET (outcome, outcome_position, paid_at, transfer_id, item_id, fee, is_resolved) =
       (excluded.outcome, excluded.outcome_position, excluded.paid_at, excluded.transfer_id, excluded.item_id,
        excluded.fee, excluded.is_resolved)
     WHERE payments.outcome_position < excluded.outcome_position`,
    [JSON.stringify(outcomes)],
  );
}

/** The id under which a payout waited. It is kept whatever outcome comes later, or has come already. */
async function storeFirstIds(tx: Sql, events: readonly ProjectedEvent[]): Promise<void> {
  const waited = events.flatMap(({ type, data }) => {
    if (type !== 'payment.outcome-recorded') return [];
    const { status, paypalIds, resolution } = data.outcome;
    const { payoutItemId, transactionId } = paypalIds;
    return status === 'pending' && payoutItemId && transactionId && !resolution
      ? { id: data.paymentId, transactionId }
      : [];
  });
  if (waited.length === 0) return;
  await tx.query(
    `UPDATE payments SET first_transfer_id = given."transactionId"
     FROM json_to_recordset($1) AS given (id text, "transactionId" text)
     WHERE payments.id = given.id AND first_transfer_id IS NULL`,
    [JSON.stringify(waited)],
  );
}

async function storeRest(tx: Sql, { type, data }: ProjectedEvent): Promise<void> {
  if (type === 'payment.escalated') {
    await tx.query(
      'INSERT INTO payments (id, is_escalated) VALUES ($1, true) ON CONFLICT (id) DO UPDATE SET is_escalated = true',
      [data.paymentId],
    );
  } else if (type === 'payment.rejected' || type === 'payment.hold-expired') {
    const isRejected = type === 'payment.rejected';
    await tx.query(
      `UPDATE payments SET decision = $2, rule = $3 WHERE id = $1 AND decision IN ('held', 'scheduled')`,
      [
        data.paymentId,
        isRejected ? 'rejected' : 'expired',
        isRejected ? (data.breaches?.[0]?.rule ?? 'approver') : null,
      ],
    );
  }
}

/** Our side of the record: what was decided, and what the executor says became of it. */
export async function projectPayments(tx: Sql, events: readonly ProjectedEvent[]): Promise<void> {
  const paidAt = new Map(
    events.map(({ data }) => [data.paymentId, 'paidAt' in data ? data.paidAt : undefined]),
  );
  const items = [...paidAt].map(([subject, at]) => ({ subject, at }));
  // Each is one statement, so they run in this order.
  await Promise.all([
    storeDecisions(tx, events.flatMap(decisionIn)),
    storeOutcomes(tx, events.flatMap(outcomeIn)),
    storeFirstIds(tx, events),
    ...events.map((event) => storeRest(tx, event)),
    enqueue(tx, items),
  ]);
}
