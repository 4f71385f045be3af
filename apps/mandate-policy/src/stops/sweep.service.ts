import { Injectable } from '@nestjs/common';
import { Database, EventStore, hasRows, type Sql } from '#eventing';
import { RestoreMonitor } from '#service';
import { DEPLOYMENT_STREAM, POLICY_ACTOR } from '../streams.js';
import { isInForce } from './coverage.js';
import { BUDGET_ID, EFFECT, IS_PAUSED, STOPPABLE } from '../state/scopes.js';
import { stopPayments, stopScope, type ListedCause } from './stopping.js';

const ORPHANED = `${STOPPABLE} AND ${EFFECT} = 'wait' AND NOT ${IS_PAUSED}`;

/** The stops in force that have a payment in their scope which they do not hold. Those that end come first. */
function readUnapplied(sql: Sql): Promise<{ cause: ListedCause; id: string }[]> {
  return sql.query(
    `WITH open AS MATERIALIZED (
       SELECT budget_ids, recipient, ap2_open_id, key_id, run_id, ${EFFECT} AS effect FROM payments WHERE ${STOPPABLE} AND ${EFFECT} <> 'end'
     )
     SELECT * FROM (
       SELECT 'revocation' AS cause, id FROM mandates
       WHERE status = 'revoked' AND ${BUDGET_ID} IN (SELECT unnest(budget_ids) FROM open)
       UNION SELECT 'suspension', payee_id FROM payee_accounts WHERE kind = 'suspended' AND recipient IN (SELECT recipient FROM open)
       UNION SELECT 'ap2_revocation', open_id FROM ap2_revocations WHERE open_id IN (SELECT ap2_open_id FROM open)
       UNION SELECT 'key_revocation', revoked_key_id FROM revoked_keys WHERE key_id IN (SELECT key_id FROM open)
       UNION SELECT 'run_stop', id COLLATE "default" FROM runs WHERE status = 'stopped' AND id IN (SELECT run_id FROM open)
       UNION SELECT 'pause', id FROM mandates
       WHERE status = 'paused' AND ${BUDGET_ID} IN (SELECT unnest(budget_ids) FROM open WHERE effect = 'none')
     ) AS unapplied ORDER BY cause = 'pause', cause, id`,
  );
}

/**
 * Makes every stop in force cover its payments. Earlier releases recorded none of that, and a recovery may bring back a
 * stop without its list. It runs once after each start and each recovery, before the executor gets a permit.
 */
@Injectable()
export class SweepService {
  private sweeping: Promise<void> | undefined;

  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    restoreMonitor: RestoreMonitor,
  ) {
    restoreMonitor.onChange(() => (this.sweeping = undefined));
  }

  done(): Promise<void> {
    return (this.sweeping ??= this.sweep().catch((error: unknown) => {
      this.sweeping = undefined;
      throw error;
    }));
  }

  private async sweep(): Promise<void> {
    const { database, eventStore } = this;
    for (const subject of await readUnapplied(database))
      await database.transaction(async (tx) => {
        await eventStore.lock(tx, [DEPLOYMENT_STREAM]);
        if (await isInForce(tx, subject))
          await stopPayments(tx, eventStore, subject.cause, subject.id, POLICY_ACTOR);
      });
    if (!(await hasRows(database, `SELECT FROM payments WHERE ${ORPHANED} LIMIT 1`))) return;
    // Nobody could lift these, and whether they were to be released or dropped is lost.
    const message = 'It waited under a pause whose record a recovery did not bring back whole.';
    await database.transaction((tx) =>
      stopScope(
        tx,
        eventStore,
        { where: ORPHANED, values: [] },
        { effect: 'end', cause: 'drop', message, by: POLICY_ACTOR },
      ),
    );
  }
}
