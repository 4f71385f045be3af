import type { CoveredPayment, StopSubject } from '#contracts';
import { hasRows, hasType, readStreams, seqAt, type Sql } from '#eventing';
import { payeeStream } from '../directory/payee-state.js';
import { IN_FLIGHT_STATUSES } from '../state/payment-rows.js';
import { DEPLOYMENT_STREAM } from '../streams.js';
import { EFFECT, EVERY_PAYMENT, STOPPABLE } from '../state/scopes.js';
import { STOPS } from './stopping.js';

const IN_FORCE: Readonly<Record<StopSubject['cause'], string>> = {
  freeze: `spending_freeze WHERE $1 = ''`,
  // An amendment keeps the pause.
  pause: `mandates WHERE status IN ('paused', 'revoked') AND (
    id = $1 OR (task IS NULL AND root_id = (SELECT root_id FROM mandates WHERE id = $1 AND task IS NULL)))`,
  revocation: `mandates WHERE id = $1 AND status = 'revoked'`,
  suspension: `payee_accounts WHERE payee_id = $1 AND kind = 'suspended'`,
  key_revocation: 'revoked_keys WHERE revoked_key_id = $1',
  ap2_revocation: 'ap2_revocations WHERE open_id = $1',
  run_stop: `runs WHERE id = $1 AND status = 'stopped'`,
};

/** A payee can be suspended more than once, and only the stops since the last time count. */
async function lastSuspensionSeq(sql: Sql, payeeId: string): Promise<number> {
  const entries = await readStreams(sql, [payeeStream(payeeId)]);
  return entries.findLast((entry) => hasType(entry, ['payee.suspended']))?.seq ?? Number.MAX_SAFE_INTEGER;
}

export async function isInForce(sql: Sql, { cause, id }: StopSubject): Promise<boolean> {
  return hasRows(sql, `SELECT FROM ${IN_FORCE[cause]} LIMIT 1`, [id]);
}

/**
 * Newest first. It includes those that the stop has ended by now, so a repeat of the stop gets the same count. A large stop
 * outdates the planner's statistics at once, and `OFFSET 0` leaves it no join to get wrong.
 */
export async function readCovered(sql: Sql, { cause, id }: StopSubject): Promise<CoveredPayment[]> {
  const { where, values } = cause === 'freeze' ? EVERY_PAYMENT : STOPS[cause].scope(id);
  return sql.query<CoveredPayment>(
    `SELECT id, cents, currency, status, ${STOPPABLE} AND ${cause === 'freeze' || `${EFFECT} <> 'none'`} AS "isStopped"
     FROM payments WHERE status IN ${IN_FLIGHT_STATUSES} AND ${where}
     UNION ALL
     SELECT id, cents, currency, status, true
     FROM stops,
       LATERAL (SELECT payment_id FROM sending WHERE stop_position = position AND effect = 'end' OFFSET 0) AS ended,
       LATERAL (SELECT id, cents, currency, status, outcome FROM payments WHERE id = payment_id OFFSET 0) AS payment
     WHERE subject = $${values.length + 1} AND cause = $${values.length + 2} AND status = 'failed' AND outcome->'stop' IS NOT NULL
       AND ${seqAt(`'${DEPLOYMENT_STREAM}'`, 'stops.position')} > $${values.length + 3}
     ORDER BY id DESC`,
    [...values, id, cause, cause === 'suspension' ? await lastSuspensionSeq(sql, id) : 0],
  );
}
