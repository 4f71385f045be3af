import { countOf, type Sql } from '#eventing';
import type { BatchNumber } from '../rules/batch-ids.js';
import type { Pause } from '../rules/pauses.js';
import type { Restores } from '../rules/restores.js';

/** What decides whether anything may be sent now, and under which number. */
export interface SendingState extends Restores {
  readonly now: number;
  /** How long the steady rate needs to pay off the calls made so far. */
  readonly debtMs: number;
  readonly isStopped: boolean;
  readonly hasPermit: boolean;
  readonly stopsRead: number;
  /** Null before the first batch. */
  readonly number: BatchNumber | null;
  readonly pauses: Record<string, Pause> | null;
  readonly hasEndings: boolean;
  readonly hasWork: boolean;
  readonly incarnation: string;
  /** The claim of the payout call that the next one waits for. */
  readonly calling: string | null;
}

const ms = (time: string): string => `floor(1000 * extract(epoch FROM ${time}))::float8`;

/** By then an agent shares batches again, and a balance is tried afresh. */
const PAUSE_MEMORY = `interval '5 minutes'`;

export const IS_STOPPED = '(is_frozen OR EXISTS (SELECT FROM halts WHERE resumed_at IS NULL))';

const RESTORES = `coalesce(${ms('(SELECT recovered_at FROM service_state)')}, 0) AS "recoveredAt",
  coalesce(${ms('events_lost_at')}, 0) AS "eventsLostAt", ${ms('upgraded_at')} AS "upgradedAt",
  coalesce(${ms('(SELECT max(halted_at) FROM halts)')}, 0) AS "haltedAt"`;

/** Whoever starts an attempt, applies a stop or halts takes this lock first. */
export async function lockSending(tx: Sql): Promise<void> {
  await tx.query('SELECT FROM payout_state FOR UPDATE');
}

/** Without a broker the topics lie in this database, so a restored dump shows only in that its tables are new. */
export async function lockSendingState(tx: Sql, hasBroker: boolean): Promise<SendingState> {
  const [, , [state]] = await Promise.all([
    tx.query(
      `UPDATE payout_state SET work_oid = to_regclass('work')::oid::bigint, events_lost_at = CASE WHEN $1 THEN events_lost_at ELSE now() END
       WHERE work_oid <> to_regclass('work')::oid::bigint`,
      [hasBroker],
    ),
    lockSending(tx),
    // A statement of its own, which sees all that the lock's last holder wrote.
    tx.query<SendingState>(
      `SELECT ${ms('clock_timestamp()')} AS now, ${RESTORES},
         greatest(0, 1000 * extract(epoch FROM paced_until - clock_timestamp()))::float8 AS "debtMs",
         ${IS_STOPPED} AS "isStopped", permitted_until > clock_timestamp() AS "hasPermit", stop_position::float8 AS "stopsRead",
         coalesce(
           (SELECT json_build_object('prefix', batch_prefix, 'next', coalesce(next, 1)) FROM halts
            LEFT JOIN batch_numbers ON prefix = batch_prefix WHERE resumed_at IS NOT NULL ORDER BY resumed_at DESC LIMIT 1),
           (SELECT to_json(batch_numbers) FROM batch_numbers ORDER BY next DESC LIMIT 1)
         ) AS number,
         (SELECT json_object_agg(scope, pause) FROM pauses WHERE refused_at > now() - ${PAUSE_MEMORY}) AS pauses,
         EXISTS (SELECT FROM directives WHERE must_end) AS "hasEndings",
         EXISTS (SELECT FROM work) AS "hasWork", incarnation(),
         CASE WHEN calling_until > clock_timestamp() THEN calling_claim END AS calling
       FROM payout_state`,
    ),
  ]);
  if (!state) throw new Error("The executor's table `payout_state` has lost its row");
  return state;
}

export async function readRestores(sql: Sql): Promise<Restores> {
  const [restores] = await sql.query<Restores>(`SELECT ${RESTORES} FROM payout_state`);
  return restores ?? {};
}

export async function saveDebt(tx: Sql, debtMs: number): Promise<void> {
  await tx.query(`UPDATE payout_state SET paced_until = clock_timestamp() + $1 * interval '1 millisecond'`, [
    debtMs,
  ]);
}

/** The next payout call waits for this one's answer, for at most `patienceMs`. */
export async function saveCalling(tx: Sql, claim: string | null, patienceMs: number): Promise<void> {
  await tx.query(
    `UPDATE payout_state SET calling_claim = $1, calling_until = clock_timestamp() + $2 * interval '1 millisecond'`,
    [claim, patienceMs],
  );
}

/** Numbers only go up, so the order in which events are replayed does not matter. */
export async function raiseNumbers(tx: Sql, numbers: readonly BatchNumber[]): Promise<void> {
  if (numbers.length === 0) return;
  await tx.query(
    `INSERT INTO batch_numbers (prefix, next)
     SELECT prefix, max(next) FROM json_populate_recordset(NULL::batch_numbers, $1) GROUP BY prefix
     ON CONFLICT (prefix) DO UPDATE SET next = greatest(batch_numbers.next, excluded.next)`,
    [JSON.stringify(numbers)],
  );
}

/** Keeps just these pauses. Those in `refused` are remembered from now. */
export async function savePauses(
  tx: Sql,
  pauses: ReadonlyMap<string, Pause>,
  refused: ReadonlySet<string>,
): Promise<void> {
  await tx.query(
    `WITH gone AS (DELETE FROM pauses WHERE $1::jsonb -> scope IS NULL)
     INSERT INTO pauses (scope, pause, refused_at) SELECT key, value::json, now() FROM jsonb_each($1)
     ON CONFLICT (scope) DO UPDATE SET pause = excluded.pause,
       refused_at = CASE WHEN pauses.scope = ANY($2) THEN now() ELSE pauses.refused_at END`,
    [JSON.stringify(Object.fromEntries(pauses)), [...refused]],
  );
}

/** The rails and balances for which PayPal has refused a payment within the last two minutes, and taken none since. */
export const countPausedRails = (sql: Sql): Promise<number> =>
  countOf(
    sql,
    `pauses WHERE (pause ->> 'isAlerted')::boolean AND (pause ->> 'refusals')::int > 0
       AND refused_at > now() - interval '2 minutes'`,
  );

export async function noteRecovery(tx: Sql, mayLackEvents: boolean): Promise<void> {
  await tx.query(
    `UPDATE payout_state SET work_oid = to_regclass('work')::oid::bigint, permitted_until = 'epoch',
       events_lost_at = CASE WHEN $1 THEN now() ELSE events_lost_at END`,
    [mayLackEvents],
  );
}
