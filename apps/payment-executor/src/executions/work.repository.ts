import { columnsNamed, columnsOf, readValues, type Sql } from '#eventing';
import { BATCHED_RAILS, isBatched } from '../rails/index.js';
import type { Approval } from '../rules/execution-state.js';
import type { Job } from '../rules/steps.js';

const IS_FREE = '(claim IS NULL OR due_at <= now())';
/** A reused plan would compare each row with each item of `<> ALL($2)`. This is hashed. */
const IS_NOT_EXCEPTED = 'payment_id NOT IN (SELECT unnest($2::text[]))';

/** Work rows are always locked before streams, and in id order where the lock may wait. */
export async function enqueue(sql: Sql, approvals: readonly Approval[]): Promise<void> {
  if (approvals.length === 0) return;
  await sql.query(
    `INSERT INTO work (payment_id, approval, agent, is_paced)
     SELECT * FROM unnest($1::text[], $2::json[], $3::text[], $4::boolean[]) ORDER BY 1 ON CONFLICT DO NOTHING`,
    columnsOf(
      approvals,
      ({ paymentId }) => paymentId,
      (approval) => JSON.stringify(approval),
      ({ agent = '' }) => agent,
      isBatched,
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
    `SELECT payment_id, claim,
       claim IS NOT NULL AND due_at > now() AS "isLeased"
     FROM work WHERE payment_id = ANY($1) ORDER BY payment_id FOR UPDATE`,
    [paymentIds],
  );
  return new Map(rows.map((row) => [row.payment_id, row]));
}

export interface Wanted {
  readonly isPaced: boolean;
  readonly limit: number;
  readonly except: readonly string[];
}

/** Locks what is due and in no shared batch. Agents take turns, so one's backlog does not delay another. */
export async function lockDue(
  sql: Sql,
  { isPaced, limit, except, exceptAgents }: Wanted & { readonly exceptAgents: readonly string[] },
): Promise<Approval[]> {
  if (limit <= 0) return [];
  const lane = 'batch_id IS NULL AND is_paced = $3';
  return readValues(
    sql,
    `WITH RECURSIVE agents (name) AS (
       SELECT min(agent) FROM work WHERE ${lane}
       UNION ALL SELECT (SELECT min(agent) FROM work WHERE ${lane} AND agent > name) FROM agents WHERE name IS NOT NULL
     ), chosen AS (
       SELECT payment_id AS id, turn, due_at AS since FROM agents, LATERAL (
         SELECT payment_id, due_at, row_number() OVER (ORDER BY due_at) AS turn FROM work
         WHERE ${lane} AND agent = name AND due_at <= now() AND ${IS_NOT_EXCEPTED} ORDER BY due_at LIMIT $1
       ) AS oldest WHERE name <> ALL($4) ORDER BY turn, due_at LIMIT $1
     )
     SELECT approval FROM chosen, LATERAL (
       -- Checked outside, so that a plan made for an empty queue still finds each row by its id.
       SELECT approval, batch_id, due_at FROM work WHERE payment_id = id LIMIT 1 FOR UPDATE SKIP LOCKED
     ) AS locked WHERE batch_id IS NULL AND due_at <= now() ORDER BY turn, since`,
    [limit, except, isPaced, exceptAgents],
  );
}

/** Locks up to `limit` batches of which a member is due, each with all its members that nobody holds. */
export async function lockDueBatches(sql: Sql, { isPaced, limit, except }: Wanted): Promise<Approval[]> {
  if (limit <= 0) return [];
  const free = `is_paced = $3 AND ${IS_NOT_EXCEPTED}`;
  return readValues(
    sql,
    `SELECT approval FROM work WHERE ${free} AND ${IS_FREE} AND batch_id = ANY(ARRAY(
       SELECT batch_id FROM work WHERE batch_id IS NOT NULL AND ${free} AND due_at <= now()
       GROUP BY batch_id ORDER BY min(due_at) LIMIT $1))
     FOR UPDATE SKIP LOCKED`,
    [limit, except, isPaced],
  );
}

/** Locks the payouts that may be in this batch, and that nobody holds. */
export async function lockBatchMembers(
  sql: Sql,
  batchId: string,
  except: readonly string[],
): Promise<Approval[]> {
  return readValues(
    sql,
    `SELECT approval FROM work WHERE batch_id = $1 AND is_paced AND ${IS_FREE} AND ${IS_NOT_EXCEPTED} FOR UPDATE SKIP LOCKED`,
    [batchId, except],
  );
}

/** Locks payments that a stop ends, whenever they are due. */
export async function lockEndings(sql: Sql, limit: number, except: readonly string[]): Promise<Approval[]> {
  return readValues(
    sql,
    `SELECT approval FROM directives JOIN work USING (payment_id) WHERE must_end AND ${IS_FREE} AND ${IS_NOT_EXCEPTED}
     LIMIT $1 FOR UPDATE OF work SKIP LOCKED`,
    [limit, except],
  );
}

/** Locks those of the payments for which a call is under way. */
export async function lockLeased(sql: Sql, paymentIds: readonly string[]): Promise<Approval[]> {
  return readValues(
    sql,
    'SELECT approval FROM work WHERE claim IS NOT NULL AND payment_id = ANY($1) ORDER BY payment_id FOR UPDATE',
    [paymentIds],
  );
}

/** Makes these payments due, or all that PayPal has not taken yet. */
export async function wake(sql: Sql, which: readonly string[] | 'all'): Promise<void> {
  const isChosen =
    which === 'all'
      ? `NOT EXISTS (SELECT FROM executions WHERE executions.payment_id = work.payment_id AND status = 'pending')`
      : 'payment_id = ANY($1)';
  await sql.query(
    `UPDATE work SET due_at = now() WHERE claim IS NULL AND due_at > now() AND ${isChosen}`,
    which === 'all' ? [] : [which],
  );
}

export interface Schedule {
  readonly paymentId: string;
  /** Without it the payment needs nothing more, and its row goes. */
  readonly dueInMs?: number | undefined;
  readonly claim?: string;
  readonly isPaced: boolean;
  readonly batchId: string | undefined;
}

export async function reschedule(sql: Sql, schedules: readonly Schedule[]): Promise<void> {
  if (schedules.length === 0) return;
  await sql.query(
    `WITH schedule AS (
       SELECT * FROM unnest($1::text[], $2::float8[], $3::uuid[], $4::boolean[], $5::text[]) AS b (payment_id, due_in_ms, claim, is_paced, batch_id)
     ), done AS (DELETE FROM work WHERE payment_id = ANY(ARRAY(SELECT payment_id FROM schedule WHERE due_in_ms IS NULL)))
     UPDATE work SET due_at = clock_timestamp() + due_in_ms * interval '1 millisecond',
       claim = schedule.claim, is_paced = schedule.is_paced, batch_id = schedule.batch_id
     FROM schedule WHERE work.payment_id = ANY($1) AND work.payment_id = schedule.payment_id AND due_in_ms IS NOT NULL`,
    columnsNamed(schedules, 'paymentId', 'dueInMs', 'claim', 'isPaced', 'batchId'),
  );
}

/** After a recovery. Batches are taken from the payments' own events, which may be newer than these rows. */
export async function makeAllDue(sql: Sql): Promise<void> {
  await sql.query(
    `UPDATE work SET due_at = now(), claim = NULL, is_paced = approval #>> '{terms,rail}' = ANY($1), batch_id = (
       SELECT nullif(progress #>> '{call,request,requestId}', payment_id) FROM executions
       WHERE executions.payment_id = work.payment_id AND approval #>> '{terms,rail}' = ANY($1)
         AND (json_array_length(progress -> 'openAttempts') > 0 OR progress #> '{outcome,paypalIds,payoutBatchId}' IS NOT NULL))`,
    [BATCHED_RAILS],
  );
}

export async function renewLeases(sql: Sql, held: readonly Job[], leaseMs: number): Promise<void> {
  await sql.query(
    `UPDATE work SET due_at = now() + $3 * interval '1 millisecond' WHERE payment_id IN (
       SELECT payment_id FROM work JOIN unnest($1::text[], $2::uuid[]) AS held (payment_id, claim) USING (payment_id, claim)
       FOR UPDATE OF work SKIP LOCKED)`,
    [held.map(({ approval }) => approval.paymentId), held.map(({ claim }) => claim), leaseMs],
  );
}

/** How long the longest-waiting payment has been due. */
export async function backlogSeconds(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ seconds: number }>(
    `SELECT greatest(0, extract(epoch FROM now() - min(due_at)))::float8 AS seconds FROM work`,
  );
  return row?.seconds ?? 0;
}
