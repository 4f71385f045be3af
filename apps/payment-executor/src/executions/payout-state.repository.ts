import type { Sql } from '#eventing';

export interface PayoutState {
  /** How long the steady rate needs to pay off the calls made so far. */
  readonly debtMs: number;
  readonly eventsLostAt: Date | null;
}

/** Without a broker the topics lie in this database, so a restored dump shows only in that its tables are new. */
export async function lockPayoutState(tx: Sql, hasBroker: boolean): Promise<PayoutState> {
  const [, [state]] = await Promise.all([
    tx.query(
      `UPDATE payout_state SET work_oid = to_regclass('work')::oid::bigint, events_lost_at = CASE WHEN $1 THEN events_lost_at ELSE now() END
       WHERE work_oid <> to_regclass('work')::oid::bigint`,
      [hasBroker],
    ),
    tx.query<PayoutState>(
      `SELECT greatest(0, 1000 * extract(epoch FROM paced_until - clock_timestamp()))::float8 AS "debtMs",
         events_lost_at AS "eventsLostAt"
       FROM payout_state FOR UPDATE`,
    ),
  ]);
  if (!state) throw new Error("The executor's table `payout_state` has lost its row");
  return state;
}

export async function saveDebt(tx: Sql, debtMs: number): Promise<void> {
  await tx.query(`UPDATE payout_state SET paced_until = clock_timestamp() + $1 * interval '1 millisecond'`, [
    debtMs,
  ]);
}

export async function noteRecovery(tx: Sql, mayLackEvents: boolean): Promise<void> {
  await tx.query(
    `UPDATE payout_state SET work_oid = to_regclass('work')::oid::bigint, events_lost_at = CASE WHEN $1 THEN now() ELSE events_lost_at END`,
    [mayLackEvents],
  );
}
