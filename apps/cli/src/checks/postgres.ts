import type { Database } from '#eventing';
import { clockSkewMs, TOLERATED_SKEW_MS } from '#service';
import { failed, passed, warned, type CheckResult } from './result.js';

const NOTICEABLE_SKEW_MS = 2_000;

interface Durability {
  readonly standbys: string;
  readonly commit: string;
  readonly fsync: string;
  /** Without `pg_monitor`, a role sees that there are replicas, and nothing about them. */
  readonly senders: number;
}

async function checkReplication(database: Database): Promise<CheckResult> {
  const check = 'database replication';
  const [row] = await database.query<Durability>(
    `SELECT current_setting('synchronous_standby_names') AS standbys, current_setting('synchronous_commit') AS commit,
       current_setting('fsync') AS fsync, (SELECT count(*) FROM pg_stat_replication)::int AS senders`,
  );
  const { standbys, commit, fsync, senders } = row as Durability;
  if (fsync === 'off' || commit === 'off') {
    const setting = fsync === 'off' ? 'fsync' : 'synchronous_commit';
    return failed(
      check,
      `${setting} is off, so a crash can lose decisions that were answered.`,
      `Set ${setting} = on.`,
    );
  }
  if (standbys !== '' && commit !== 'local') return passed(check, `Commits wait for ${standbys}.`);
  if (senders === 0 && standbys === '')
    return passed(
      check,
      "No replica is attached. What a provider's storage copies cannot be seen from here.",
    );
  return warned(
    check,
    'Replication is asynchronous, so a failover can lose the last commits.',
    'Name the standby in synchronous_standby_names, with synchronous_commit = on, unless it is never promoted.',
  );
}

async function checkClock(database: Database): Promise<CheckResult> {
  const skewMs = await clockSkewMs(database);
  if (Math.abs(skewMs) < NOTICEABLE_SKEW_MS) return passed('clock', "It agrees with the database's.");
  return (Math.abs(skewMs) > TOLERATED_SKEW_MS ? failed : warned)(
    'clock',
    `It is ${Math.round(Math.abs(skewMs) / 1_000)} seconds ${skewMs > 0 ? 'ahead of' : 'behind'} the database's.`,
    'Keep both machines on NTP.',
  );
}

/** What the server does, whatever Outlay has stored in it. */
export async function checkPostgres(database: Database): Promise<CheckResult[]> {
  return [await checkReplication(database), await checkClock(database)];
}
