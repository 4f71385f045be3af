import type { Sql } from '#eventing';
import { toExportEnd } from '#ledger-proofs';
import { hashAt } from '../chain/stored-tree.js';

export interface StoredCheckpoint {
  readonly size: number;
  readonly note: string;
}

export async function newestCheckpoint(sql: Sql): Promise<StoredCheckpoint | undefined> {
  const [row] = await sql.query<StoredCheckpoint>(
    'SELECT size::float8 AS size, note FROM checkpoints ORDER BY checkpoints.size DESC LIMIT 1',
  );
  return row;
}

/** The last line of an export, with up to `earlierCount` older checkpoints, evenly spread. */
export async function exportEndOf(
  sql: Sql,
  { size, note }: StoredCheckpoint,
  earlierCount: number,
): Promise<string> {
  const earlier = await sql.query<{ note: string }>(
    `SELECT DISTINCT found.size, found.note
     FROM generate_series($1::bigint - 1, 1, -$2::bigint) AS mark,
       LATERAL (SELECT * FROM checkpoints WHERE size <= mark ORDER BY size DESC LIMIT 1) AS found
     ORDER BY found.size`,
    [size, Math.max(1, Math.ceil(size / earlierCount))],
  );
  const [last] = await sql.query<{ hashes: Buffer }>('SELECT hashes FROM records WHERE idx = $1', [size - 1]);
  return toExportEnd({
    checkpoint: note,
    earlier: earlier.map((row) => row.note),
    last: hashAt(last?.hashes, 0),
  });
}
