import type { Caller, KeyUse } from '#contracts';
import type { Sql } from '#eventing';
import { sha256Hex } from '#signing';

/** By name and not by API key, so that a retry still replays after the agent's key was rotated. */
const scopeOf = ({ name, taskId }: Caller): string =>
  taskId === undefined ? `agent ${name}` : `task ${taskId}`;

export const paymentKeyHashOf = (caller: Caller, key: string): string =>
  sha256Hex(JSON.stringify([scopeOf(caller), key]));

export const runKeyHashOf = (caller: Caller, key: string): string =>
  sha256Hex(JSON.stringify([caller.role, scopeOf(caller), 'run', key]));

const KEY_COLUMNS = { payments: 'idempotency_key', runs: 'key_hash' };

/** By hash. One `sender_batch_id` may come with one item and again with several, so each kind looks for the other. */
export async function readKeyUses(
  sql: Sql,
  table: keyof typeof KEY_COLUMNS,
  keyHashes: readonly string[],
): Promise<Map<string, KeyUse>> {
  if (keyHashes.length === 0) return new Map();
  const rows = await sql.query<KeyUse & { hash: string }>(
    `SELECT wanted AS hash, id, status = 'denied' AS "isDenied" FROM unnest($1::text[]) AS wanted,
       LATERAL (SELECT id, status FROM ${table} WHERE ${KEY_COLUMNS[table]} = wanted OFFSET 0) AS found`,
    [keyHashes],
  );
  return new Map(rows.map(({ hash, ...use }) => [hash, use]));
}
