import { setTimeout as sleep } from 'node:timers/promises';
import { ASSERT_FIT } from '../database/data-format.js';
import type { Sql } from '../database/database.js';
import type { ServiceStore } from '../restore/restore-status.js';

const POLL_MS = 25;

const LOST = 'It is no longer in force: it was lifted, or lost in a failover.';
const UNPUBLISHED = 'It has not been published yet.';
const BEHIND = 'A standby of the database has not received it yet.';
const HIDDEN =
  "Outlay cannot tell whether the database's standby has it. Grant pg_read_all_stats to Outlay's database roles, or give the standby a replication slot.";

/** The physical standbys that a commit does not wait for. Without `pg_read_all_stats`, only a slot shows how far one is. */
const STANDBYS = `
  SELECT coalesce(sender.flush_lsn, slot.restart_lsn) >= $1::pg_lsn AS "hasIt",
    sender.state IS NULL AND slot.slot_name IS NULL AS "isHidden"
  FROM pg_stat_replication AS sender FULL JOIN pg_replication_slots AS slot ON slot.active_pid = sender.pid
  WHERE slot.slot_type IS DISTINCT FROM 'logical' AND sender.application_name IS DISTINCT FROM 'pg_basebackup'
    AND (current_setting('synchronous_standby_names') = '' OR current_setting('synchronous_commit') IN ('local', 'off'))`;

/**
 * Waits until all that this service has committed would survive a failover, and gives the reason if that is still in
 * doubt at the end. `isThere` shows that the change in question was not lost before the wait began.
 */
export async function awaitDurability(
  { database, transport }: Pick<ServiceStore, 'database' | 'transport'>,
  isThere: () => Promise<boolean>,
  timeoutMs: number,
): Promise<string | undefined> {
  const deadline = performance.now() + timeoutMs;
  const [start] = await database.query<{ incarnation: string; seq: string | null }>(
    `SELECT incarnation(), (SELECT max(seq) FROM outbox WHERE NOT is_deferred) AS seq WHERE ${ASSERT_FIT}`,
  );
  if (!(await isThere())) return LOST;
  // A broker's copy is what a recovery reads. Topics in the database fail over with it.
  const lsn =
    transport.isIndependent || database.connections.embedded ? undefined : await lsnToAwait(database);
  for (;;) {
    const standbys = lsn
      ? await database.query<{ hasIt: boolean | null; isHidden: boolean }>(STANDBYS, [lsn])
      : [];
    if (standbys.some(({ isHidden }) => isHidden)) return HIDDEN;
    const [now] = await database.query<{ incarnation: string; isQueued: boolean }>(
      'SELECT incarnation(), EXISTS (SELECT FROM outbox WHERE NOT is_deferred AND seq <= $1) AS "isQueued"',
      [start?.seq],
    );
    if (!now || now.incarnation !== start?.incarnation) return LOST;
    const doubt = now.isQueued ? UNPUBLISHED : standbys.some(({ hasIt }) => !hasIt) ? BEHIND : undefined;
    if (doubt === undefined || performance.now() > deadline) return doubt;
    await sleep(POLL_MS);
  }
}

/** Asked only where there is a standby, as some managed servers have no such position to give. */
async function lsnToAwait(sql: Sql): Promise<string | undefined> {
  if ((await sql.query(STANDBYS, ['0/0'])).length === 0) return undefined;
  const [row] = await sql.query<{ lsn: string }>('SELECT pg_current_wal_flush_lsn() AS lsn');
  return row?.lsn;
}
