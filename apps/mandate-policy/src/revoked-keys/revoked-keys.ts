import type { Breach, EventData } from '#contracts';
import { hasRows, readValues, type Sql } from '#eventing';
import { Problem } from '#service';

export const KEY_REVOKED: Breach = {
  rule: 'mandate',
  reason: 'key_revoked',
  message: 'The key that proposed it was revoked.',
};

export const revocationStream = (revokedKeyId: string): string => `revocation/${revokedKeyId}`;

const LOCK_CLASS = 2_005;

/** Keys share 256 locks, since one revocation may name a thousand. Take them before any other lock but the freeze's. */
const locking = (mode: '' | '_shared'): string =>
  `SELECT pg_advisory_xact_lock${mode}(${LOCK_CLASS}, slot)
   FROM (SELECT DISTINCT hashtext(id) & 255 AS slot FROM unnest($1::text[]) AS id ORDER BY 1) AS slots`;

/** For a revocation: it waits for approvals in progress with these keys, and all later ones see it. */
export const excludeKeys = (sql: Sql, keyIds: readonly string[]): Promise<unknown> =>
  sql.query(locking(''), [keyIds]);

/** For what may approve: those of the keys that are revoked. No other is revoked until the transaction ends. */
export async function guardKeys(sql: Sql, keyIds: readonly string[]): Promise<ReadonlySet<string>> {
  const [, revoked] = await Promise.all([
    sql.query(locking('_shared'), [[...new Set(keyIds)]]),
    revokedAmong(sql, keyIds),
  ]);
  return revoked;
}

export const keyWasRevoked = (): Problem => new Problem(401, 'unauthenticated', 'This key has been revoked.');

export async function storeRevokedKeys(
  sql: Sql,
  { revokedKeyId, revokedAt, keyIds }: EventData<'key.revocation-noted'>,
): Promise<void> {
  await sql.query(
    'INSERT INTO revoked_keys (key_id, revoked_key_id, revoked_at) SELECT unnest($1::text[]), $2, $3 ON CONFLICT DO NOTHING',
    [keyIds, revokedKeyId, revokedAt],
  );
}

export async function revokedAmong(sql: Sql, keyIds: readonly string[]): Promise<ReadonlySet<string>> {
  if (keyIds.length === 0) return new Set();
  const distinct = [...new Set(keyIds)];
  return new Set(await readValues(sql, 'SELECT key_id FROM revoked_keys WHERE key_id = ANY($1)', [distinct]));
}

/** True also for a task's key that descends from a revoked one. */
export async function isKeyRevoked(sql: Sql, keyId: string): Promise<boolean> {
  return hasRows(sql, 'SELECT FROM revoked_keys WHERE key_id = $1 LIMIT 1', [keyId]);
}
