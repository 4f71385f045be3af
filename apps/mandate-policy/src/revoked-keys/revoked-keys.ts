import type { Breach, EventData } from '#contracts';
import type { Sql } from '#eventing';

export const KEY_REVOKED: Breach = {
  rule: 'mandate',
  reason: 'key_revoked',
  message: 'The key that proposed it was revoked.',
};

export const revocationStream = (revokedKeyId: string): string => `revocation/${revokedKeyId}`;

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
  const rows = await sql.query<{ key_id: string }>('SELECT key_id FROM revoked_keys WHERE key_id = ANY($1)', [
    [...new Set(keyIds)],
  ]);
  return new Set(rows.map((row) => row.key_id));
}

/** True also for a task's key that descends from a revoked one. */
export async function isKeyRevoked(sql: Sql, keyId: string): Promise<boolean> {
  return (await sql.query('SELECT FROM revoked_keys WHERE key_id = $1 LIMIT 1', [keyId])).length > 0;
}
