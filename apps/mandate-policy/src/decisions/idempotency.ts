import { REQUEST_ID_KEY, type Caller, type KeyUse } from '#contracts';
import type { Sql } from '#eventing';
import { sha256Hex } from '#signing';
import { isReadableBy, type PaymentRow } from '#spending';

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

/** What it takes to tell whether a payout was made under a request id. */
export type RequestedPayout = Pick<
  PaymentRow,
  'id' | 'run_id' | 'agent' | 'task' | 'budget_ids' | 'key_id' | 'metadata'
>;

/** One for each of these ids and each key that has used it. A run has the id on every item. */
export async function readRequested(sql: Sql, requestIds: readonly string[]): Promise<RequestedPayout[]> {
  if (requestIds.length === 0) return [];
  return sql.query(
    `SELECT found.* FROM unnest($1::text[]) AS wanted, LATERAL (
       SELECT DISTINCT ON (key_id) id, run_id, agent, task, budget_ids, key_id, metadata FROM payments
       WHERE metadata ->> '${REQUEST_ID_KEY}' = wanted AND verdict <> 'DENY'
         AND NOT EXISTS (SELECT FROM runs WHERE runs.id = run_id AND runs.status = 'denied')
       ORDER BY key_id, id
     ) AS found`,
    [[...new Set(requestIds)]],
  );
}

export function useOfRequestId(
  payouts: readonly RequestedPayout[],
  caller: Caller,
  requestId: string | undefined,
): KeyUse | undefined {
  if (requestId === undefined) return undefined;
  const found = payouts.find(
    (each) => each.metadata?.[REQUEST_ID_KEY] === requestId && isReadableBy(caller, each),
  );
  return found && { id: found.run_id ?? found.id, isDenied: false, isByRequestId: true };
}
