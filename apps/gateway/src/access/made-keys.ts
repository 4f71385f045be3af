import { OIDC_PREFIX, type Caller } from '#contracts';
import { readValues, type Sql } from '#eventing';

/** Node takes 16 KB of headers, and the caller goes in one as base64. */
const NAMES_BYTES = 6_000;
const CALLER_BYTES = 10_000;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/**
 * Tells `mandate-policy` which keys a person is behind, while duties are separated. Never cached: a key made a moment ago,
 * on any replica, counts. Keys and agents cannot approve, so they cost no query.
 */
export async function keysMadeBy(sql: Sql, caller: Caller): Promise<Caller['madeKeys']> {
  if (caller.role === 'agent' || !caller.id.startsWith(OIDC_PREFIX)) return [];
  // An agent's key makes only keys for tasks, under its own name, so the search ends there.
  const names = await readValues(
    sql,
    `WITH RECURSIVE made (id, name, role) AS (
         SELECT $1::text COLLATE "default", NULL::text, 'person'::text
         UNION
         SELECT keys.id COLLATE "default", keys.name, keys.role FROM made JOIN keys ON maker_id = made.id
         WHERE made.role <> 'agent'
       )
       SELECT DISTINCT name FROM made WHERE name IS NOT NULL LIMIT ${NAMES_BYTES}`,
    [caller.id],
  );
  const room = Math.min(NAMES_BYTES, CALLER_BYTES - bytesOf(caller));
  return names.length > 0 && bytesOf(names) > room ? 'many' : names;
}
