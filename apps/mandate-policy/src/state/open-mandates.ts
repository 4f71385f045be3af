import type { Sql } from '#eventing';
import type { SpendingState } from '#spending';
import { ap2Lock, type Guard } from '../locks.js';
import { COUNTED_STATUSES } from './payment-rows.js';

export interface Ap2Ids {
  readonly openMandateId: string;
  readonly closedMandateId: string;
}

/**
 * An open AP2 mandate may be used under several roots. Its use is summed from the payments, so whatever frees one frees that too.
 * That raises no version, so the sum is made anew each time.
 */
export async function readOpenMandates(
  sql: Sql,
  state: SpendingState,
  chains: readonly Ap2Ids[],
  guard: Guard,
): Promise<void> {
  if (chains.length === 0) return;
  const ids = [...new Set(chains.map(({ openMandateId }) => openMandateId))];
  const [, rows, used, issuers] = await Promise.all([
    guard(sql, ids.map(ap2Lock)),
    sql.query<{ id: string; cents: string; count: number; last: Date | null; is_revoked: boolean }>(
      `SELECT wanted.id, used.*, EXISTS (SELECT FROM ap2_revocations WHERE open_id = wanted.id) AS is_revoked
       FROM unnest($1::text[]) AS wanted (id), LATERAL (
         SELECT coalesce(sum(cents), 0)::text AS cents, count(*)::int, max(decided_at) AS last FROM payments
         WHERE ap2_open_id = wanted.id AND status || '' IN ${COUNTED_STATUSES}
       ) AS used`,
      [ids],
    ),
    sql.query<{ id: string }>('SELECT ap2_closed_id AS id FROM payments WHERE ap2_closed_id = ANY($1)', [
      chains.map(({ closedMandateId }) => closedMandateId),
    ]),
    sql.query<SpendingState['issuers'][number]>(
      'SELECT name, public_key AS "publicKey" FROM issuers WHERE retired_at IS NULL',
    ),
  ]);
  for (const { id, cents, count, last, is_revoked: isRevoked } of rows)
    state.openMandates.set(id, {
      usage: { cents: BigInt(cents), count, lastMs: last?.getTime() },
      isRevoked,
    });
  for (const { id } of used) state.usedClosedMandates.add(id);
  state.issuers = issuers;
}
