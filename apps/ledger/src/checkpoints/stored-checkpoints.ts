import type { Sql } from '#eventing';
import { toExportEnd } from '#ledger-proofs';
import { readLeaves } from '../chain/stored-records.js';

export interface StoredCheckpoint {
  readonly size: number;
  readonly note: string;
}

/** For a row of `checkpoints`. Verifiers pass over the lines of keys that they were not given. */
const COSIGNED_NOTE = `note || coalesce((SELECT string_agg(lines, '' ORDER BY witness) FROM cosignatures WHERE size = checkpoints.size), '')`;

export async function newestCheckpoint(sql: Sql): Promise<StoredCheckpoint | undefined> {
  const [row] = await sql.query<StoredCheckpoint>(
    `SELECT size::float8 AS size, ${COSIGNED_NOTE} AS note FROM checkpoints ORDER BY checkpoints.size DESC LIMIT 1`,
  );
  return row;
}

/** With the ledger's own signatures alone. */
export async function signedCheckpoint(sql: Sql, size: number): Promise<string> {
  const [row] = await sql.query<{ note: string }>('SELECT note FROM checkpoints WHERE size = $1', [size]);
  if (!row) throw new RangeError(`There is no checkpoint of ${size} records`);
  return row.note;
}

/** The newest that each of these witnesses has cosigned, oldest first. */
export function newestCosigned(
  sql: Sql,
  witnesses: readonly string[],
  upToSize = Number.MAX_SAFE_INTEGER,
): Promise<StoredCheckpoint[]> {
  return sql.query<StoredCheckpoint>(
    `SELECT size::float8 AS size, ${COSIGNED_NOTE} AS note FROM checkpoints WHERE size = ANY(ARRAY(
       SELECT (SELECT max(size) FROM cosignatures WHERE witness = url AND size <= $2) FROM unnest($1::text[]) AS url
     )) ORDER BY checkpoints.size`,
    [witnesses, upToSize],
  );
}

/** Of the newest checkpoints from `size` on, the one with the most of these witnesses. */
export async function mostCosigned(
  sql: Sql,
  witnesses: readonly string[],
  size: number,
): Promise<(StoredCheckpoint & { by: string[] }) | undefined> {
  const [row] = await sql.query<StoredCheckpoint & { by: string[] }>(
    `SELECT size::float8 AS size, ${COSIGNED_NOTE} AS note, "by" FROM checkpoints JOIN (
       SELECT size, array_agg(witness) AS "by" FROM (
         SELECT size, witness FROM cosignatures WHERE size >= $2 AND witness = ANY($1) ORDER BY size DESC LIMIT 500
       ) AS newest GROUP BY size ORDER BY count(*) DESC, size DESC LIMIT 1
     ) AS best USING (size)`,
    [witnesses, size],
  );
  return row;
}

/** The last line of an export, with up to `earlierCount` older checkpoints, evenly spread, and each witness's newest. */
export async function exportEndOf(
  sql: Sql,
  { size, note }: StoredCheckpoint,
  earlierCount: number,
  witnesses: readonly string[] = [],
): Promise<string> {
  const earlier = await sql.query<{ note: string }>(
    `SELECT DISTINCT found.size, found.note
     FROM generate_series($1::bigint - 1, 1, -$2::bigint) AS mark,
       LATERAL (SELECT * FROM checkpoints WHERE size <= mark ORDER BY size DESC LIMIT 1) AS found
     ORDER BY found.size`,
    [size, Math.max(1, Math.ceil(size / earlierCount))],
  );
  const cosigned = await newestCosigned(sql, witnesses, size);
  const [last] = await readLeaves(sql, size - 1, size);
  return toExportEnd({
    checkpoint: cosigned.find((row) => row.size === size)?.note ?? note,
    earlier: [...earlier, ...cosigned.filter((row) => row.size < size)].map((row) => row.note),
    last: last?.hash,
  });
}
