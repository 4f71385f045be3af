import { columnsOf, type Sql } from '#eventing';
import type { Approval } from '../rules/execution-state.js';

/** Work rows are always locked before streams, and in id order where the lock may wait. */
export async function enqueue(sql: Sql, approvals: readonly Approval[]): Promise<void> {
  if (approvals.length === 0) return;
  await sql.query(
    'INSERT INTO work (payment_id, approval) SELECT * FROM unnest($1::text[], $2::json[]) ORDER BY 1 ON CONFLICT DO NOTHING',
    columnsOf(
      approvals,
      ({ paymentId }) => paymentId,
      (approval) => JSON.stringify(approval),
    ),
  );
}

export interface Lease {
  readonly claim: string | null;
  readonly isLeased: boolean;
}

export async function lockWork(sql: Sql, paymentIds: readonly string[]): Promise<Map<string, Lease>> {
  if (paymentIds.length === 0) return new Map();
  const rows = await sql.query<Lease & { payment_id: string }>(
    `SELECT payment_id, claim, claim IS NOT NULL AND due_at > now() AS "isLeased"
     FROM work WHERE payment_id = ANY($1) ORDER BY payment_id FOR UPDATE`,
    [paymentIds],
  );
  return new Map(rows.map((row) => [row.payment_id, row]));
}

/** Locks what is due, or whose lease has run out. Rows that another replica is taking are passed over. */
export async function lockDue(sql: Sql, limit: number, except: readonly string[]): Promise<Approval[]> {
  if (limit <= 0) return [];
  const rows = await sql.query<{ approval: Approval }>(
    `SELECT approval FROM work WHERE due_at <= now() AND payment_id <> ALL($2)
     ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED`,
    [limit, except],
  );
  return rows.map(({ approval }) => approval);
}

export interface Schedule {
  readonly paymentId: string;
  /** Without it the payment needs nothing more, and its row goes. */
  readonly dueInMs?: number;
  readonly claim?: string;
}

export async function reschedule(sql: Sql, schedules: readonly Schedule[]): Promise<void> {
  if (schedules.length === 0) return;
  await sql.query(
    `WITH schedule AS (SELECT * FROM unnest($1::text[], $2::float8[], $3::uuid[]) AS b (payment_id, due_in_ms, claim)),
     done AS (DELETE FROM work WHERE payment_id = ANY(ARRAY(SELECT payment_id FROM schedule WHERE due_in_ms IS NULL)))
     UPDATE work SET due_at = clock_timestamp() + due_in_ms * interval '1 millisecond', claim = schedule.claim
     FROM schedule WHERE work.payment_id = ANY($1) AND work.payment_id = schedule.payment_id AND due_in_ms IS NOT NULL`,
    columnsOf(
      schedules,
      ({ paymentId }) => paymentId,
      ({ dueInMs }) => dueInMs,
      ({ claim }) => claim,
    ),
  );
}

export async function renewLeases(
  sql: Sql,
  held: readonly { paymentId: string; claim: string }[],
  leaseMs: number,
): Promise<void> {
  await sql.query(
    `UPDATE work SET due_at = now() + $3 * interval '1 millisecond' WHERE payment_id IN (
       SELECT payment_id FROM work JOIN unnest($1::text[], $2::uuid[]) AS held (payment_id, claim) USING (payment_id, claim)
       FOR UPDATE OF work SKIP LOCKED)`,
    [
      ...columnsOf(
        held,
        ({ paymentId }) => paymentId,
        ({ claim }) => claim,
      ),
      leaseMs,
    ],
  );
}

/** How long the longest-waiting payment has been due. */
export async function backlogSeconds(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ seconds: number }>(
    'SELECT greatest(0, extract(epoch FROM now() - min(due_at)))::float8 AS seconds FROM work',
  );
  return row?.seconds ?? 0;
}
