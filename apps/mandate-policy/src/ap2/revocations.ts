import { readValues, type Sql } from '#eventing';

export async function revokedAt(sql: Sql, id: string): Promise<string | null> {
  const [at] = await readValues<Date>(sql, 'SELECT revoked_at FROM ap2_revocations WHERE open_id = $1', [id]);
  return at?.toISOString() ?? null;
}
