import type { OutlayEvent, PayPalIds } from '#contracts';
import { columnsOf, type EventStore, type Projection, type Sql, type Transaction } from '#eventing';
import { batchNumberOf } from '../rules/batch-ids.js';
import {
  evolve,
  INITIAL_STATE,
  statusOf,
  type Approval,
  type PaymentEventType,
  type ExecutionState,
} from '../rules/execution-state.js';
import { PaymentExecution } from '../rules/payment-execution.js';
import { readDirectives } from './directives.repository.js';
import { applyHaltEvent } from './halts.repository.js';
import { raiseNumbers } from './payout-state.repository.js';

const STREAM_PREFIX = 'payment/';
export const streamOf = (paymentId: string): string => STREAM_PREFIX + paymentId;

/** In the order of `paid_ids`. */
const ID_FIELDS = [
  'payoutBatchId',
  'payoutItemId',
  'transactionId',
  'orderId',
  'captureId',
  'refundId',
] as const;

type Row = { payment_id: string } & (
  { progress: ExecutionState } | { progress: null; paid_ids: (string | null)[] }
);

/** Nothing follows once PayPal has shown a payment as paid, so its row keeps only the ids. Its events keep the rest. */
const paidIdsOf = ({ outcome, escalation }: ExecutionState): string | undefined =>
  outcome?.status === 'paid' && !outcome.resolution && !escalation
    ? JSON.stringify(ID_FIELDS.map((field) => outcome.paypalIds[field]))
    : undefined;

function stateOf(row: Row): ExecutionState {
  if (row.progress) return row.progress;
  const ids = ID_FIELDS.map((field, at) => [field, row.paid_ids[at]]).filter(([, id]) => id !== null);
  return { ...INITIAL_STATE, outcome: { status: 'paid', paypalIds: Object.fromEntries(ids) as PayPalIds } };
}

export async function readStates(
  sql: Sql,
  paymentIds: readonly string[],
): Promise<Map<string, ExecutionState>> {
  if (paymentIds.length === 0) return new Map();
  const rows = await sql.query<Row>(
    'SELECT payment_id, progress, paid_ids FROM executions WHERE payment_id = ANY($1)',
    [paymentIds],
  );
  return new Map(rows.map((row) => [row.payment_id, stateOf(row)]));
}

export async function readState(sql: Sql, paymentId: string): Promise<ExecutionState> {
  return (await readStates(sql, [paymentId])).get(paymentId) ?? INITIAL_STATE;
}

async function saveStates(sql: Sql, states: ReadonlyMap<string, ExecutionState>): Promise<void> {
  if (states.size === 0) return;
  await sql.query(
    `INSERT INTO executions (payment_id, status, is_escalated, progress, paid_ids)
     SELECT * FROM unnest($1::text[], $2::text[], $3::boolean[], $4::json[], $5::json[])
     ON CONFLICT (payment_id) DO UPDATE
     SET status = excluded.status, is_escalated = excluded.is_escalated, progress = excluded.progress, paid_ids = excluded.paid_ids`,
    columnsOf(
      [...states],
      ([paymentId]) => paymentId,
      ([, state]) => statusOf(state),
      ([, state]) => state.escalation !== undefined,
      ([, state]) => (paidIdsOf(state) ? null : JSON.stringify(state)),
      ([, state]) => paidIdsOf(state),
    ),
  );
}

export const projection: Projection = {
  tables: ['executions', 'halts'],
  async apply(tx, stored) {
    const events: OutlayEvent<PaymentEventType>[] = [];
    for (const { event } of stored) {
      if (event.type === 'executor.halted' || event.type === 'executor.resumed')
        await applyHaltEvent(tx, event);
      if (event.streamid.startsWith(STREAM_PREFIX)) events.push(event as OutlayEvent<PaymentEventType>);
    }
    // After a restore the last number that was tried is tried again, as PayPal may not have taken it.
    await raiseNumbers(
      tx,
      events.flatMap(
        ({ type, data }) =>
          (type === 'payment.attempt-started' && batchNumberOf(data.request.requestId)) || [],
      ),
    );
    const states = await readStates(
      tx,
      events.map(({ data }) => data.paymentId),
    );
    for (const event of events) {
      const { paymentId } = event.data;
      states.set(paymentId, evolve(states.get(paymentId) ?? INITIAL_STATE, event, Date.parse(event.time)));
    }
    await saveStates(tx, states);
  },
};

/** Payments that a transaction holds. The rules add events to their executions, and `save` stores those with the state they give. */
export interface LockedExecutions {
  readonly executionOf: (approval: Approval) => PaymentExecution;
  readonly save: () => Promise<unknown>;
}

/** Locking takes one round trip, and so does saving. The caller has locked their rows in `work`. */
export async function lockExecutions(
  tx: Transaction,
  eventStore: EventStore,
  approvals: readonly Approval[],
): Promise<LockedExecutions> {
  const paymentIds = approvals.map(({ paymentId }) => paymentId);
  const [streams, before, directives] = await Promise.all([
    eventStore.lock(tx, paymentIds.map(streamOf)),
    readStates(tx, paymentIds),
    readDirectives(tx, paymentIds),
  ]);
  const executions = new Map<string, PaymentExecution>();
  return {
    executionOf(approval) {
      const { paymentId: id } = approval;
      const execution =
        executions.get(id) ??
        new PaymentExecution(
          approval,
          before.get(id) ?? INITIAL_STATE,
          streams.lockedAtMs,
          directives.get(id),
        );
      executions.set(id, execution);
      return execution;
    },
    save() {
      const changed = new Map<string, ExecutionState>();
      for (const { approval, events, state } of executions.values()) {
        const { paymentId, rootId: key, eventId: causedBy, traceparent } = approval;
        for (const event of events)
          streams.add({ ...event, stream: streamOf(paymentId), key, causedBy, traceparent });
        if (events.length > 0) changed.set(paymentId, state);
      }
      return Promise.all([streams.flush(), saveStates(tx, changed)]);
    },
  };
}

/**
 * The payment to which PayPal gave this id, unless that is `paymentId` too, as with a shared batch. It scans the table:
 * only a resolution asks, and an index would slow every payment. Of a payment that was settled by hand, the transfer's id
 * may be a person's mistake, but that of its batch, item or order is PayPal's.
 */
export async function otherOwnerOf(
  sql: Sql,
  paypalId: string,
  paymentId: string,
): Promise<string | undefined> {
  const owners = await sql.query<{ id: string }>(
    `SELECT payment_id AS id FROM executions
     WHERE strpos(coalesce(progress, paid_ids)::text, $1) > 0 AND (paid_ids::jsonb ? $1 OR EXISTS (
       SELECT FROM json_each_text(progress -> 'outcome' -> 'paypalIds') WHERE value = $1 AND (
         payment_id = $2 OR progress -> 'outcome' -> 'resolution' IS NULL
         OR key IN ('payoutBatchId', 'payoutItemId', 'orderId'))))
     ORDER BY payment_id = $2 DESC LIMIT 1`,
    [paypalId, paymentId],
  );
  return owners.find(({ id }) => id !== paymentId)?.id;
}
