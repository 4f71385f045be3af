import {
  columnsOf,
  type Journal,
  type Projection,
  type Sql,
  type StoredEvent,
  type Transaction,
} from '#eventing';
import {
  evolve,
  NO_PROGRESS,
  statusOf,
  type Approval,
  type PaymentEventType,
  type Progress,
} from '../rules/progress.js';
import { Turn } from '../rules/turn.js';

const STREAM_PREFIX = 'payment/';
export const streamOf = (paymentId: string): string => STREAM_PREFIX + paymentId;

async function load(sql: Sql, paymentIds: readonly string[]): Promise<Map<string, Progress>> {
  const rows = await sql.query<{ payment_id: string; progress: Progress }>(
    'SELECT payment_id, progress FROM executions WHERE payment_id = ANY($1)',
    [paymentIds],
  );
  return new Map(rows.map((row) => [row.payment_id, row.progress]));
}

async function save(sql: Sql, progressById: ReadonlyMap<string, Progress>): Promise<void> {
  if (progressById.size === 0) return;
  await sql.query(
    `INSERT INTO executions SELECT * FROM unnest($1::text[], $2::text[], $3::boolean[], $4::json[])
     ON CONFLICT (payment_id) DO UPDATE
     SET status = excluded.status, is_escalated = excluded.is_escalated, progress = excluded.progress`,
    columnsOf(
      [...progressById],
      ([paymentId]) => paymentId,
      ([, progress]) => statusOf(progress),
      ([, progress]) => progress.escalation !== undefined,
      ([, progress]) => JSON.stringify(progress),
    ),
  );
}

export const executions: Projection = {
  tables: ['executions'],
  async apply(tx, stored) {
    const events = (stored as readonly StoredEvent<PaymentEventType>[]).map(({ event }) => event);
    const progressById = await load(
      tx,
      events.map(({ data }) => data.paymentId),
    );
    for (const event of events) {
      const { paymentId } = event.data;
      progressById.set(
        paymentId,
        evolve(progressById.get(paymentId) ?? NO_PROGRESS, event, Date.parse(event.time)),
      );
    }
    await save(tx, progressById);
  },
};

/** Locks the payments, lets `play` add facts to their turns, and stores those as events with the progress they give. */
export async function takeTurns<Result>(
  tx: Transaction,
  journal: Journal,
  approvals: readonly Approval[],
  play: (turnOf: (approval: Approval) => Turn) => Result,
): Promise<Result> {
  const paymentIds = approvals.map(({ paymentId }) => paymentId);
  const streams = await journal.lock(tx, paymentIds.map(streamOf));
  const before = await load(tx, paymentIds);
  const time = new Date();
  const turns = new Map<string, Turn>();
  const result = play((approval) => {
    const turn =
      turns.get(approval.paymentId) ??
      new Turn(approval, before.get(approval.paymentId) ?? NO_PROGRESS, time.getTime());
    turns.set(approval.paymentId, turn);
    return turn;
  });
  const changed = new Map<string, Progress>();
  for (const { approval, facts, progress } of turns.values()) {
    const { paymentId, rootId: key, eventId: causedBy, traceparent } = approval;
    for (const fact of facts)
      streams.add({ ...fact, stream: streamOf(paymentId), key, causedBy, traceparent, time });
    if (facts.length > 0) changed.set(paymentId, progress);
  }
  await streams.flush();
  await save(tx, changed);
  return result;
}

export async function countExecutions(sql: Sql, which: 'unknown' | 'escalated'): Promise<number> {
  const condition = which === 'unknown' ? `status = 'unknown'` : 'is_escalated';
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*)::int AS count FROM executions WHERE ${condition}`,
  );
  return row?.count ?? 0;
}
