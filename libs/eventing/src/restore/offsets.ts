import type { Topic } from '#contracts';
import { ASSERT_FIT } from '../database/data-format.js';
import type { Sql } from '../database/database.js';
import { columnsNamed } from '../database/queries.js';
import type { PartitionOffset } from '../transport/transport.js';

/** The database's own note of how far it has published and consumed. A backup remembers less than the broker. */
export type Direction = 'published' | 'consumed';

const INSERT_OFFSETS = `INSERT INTO topic_offsets (direction, topic, partition, next_offset)
  SELECT $1, topic, partition, max(next) FROM unnest($2::text[], $3::int[], $4::bigint[]) AS given (topic, partition, next)
  GROUP BY 2, 3`;

export async function advanceOffsets(
  sql: Sql,
  direction: Direction,
  offsets: readonly PartitionOffset[],
): Promise<void> {
  await sql.query(
    `${INSERT_OFFSETS} HAVING ${ASSERT_FIT} ORDER BY 2, 3
     ON CONFLICT (direction, topic, partition) DO UPDATE SET next_offset = greatest(topic_offsets.next_offset, excluded.next_offset)`,
    [direction, ...columnsNamed(offsets, 'topic', 'partition', 'nextOffset')],
  );
}

export async function replaceOffsets(
  sql: Sql,
  direction: Direction,
  offsets: readonly PartitionOffset[],
): Promise<void> {
  await sql.query('DELETE FROM topic_offsets WHERE direction = $1', [direction]);
  await sql.query(INSERT_OFFSETS, [direction, ...columnsNamed(offsets, 'topic', 'partition', 'nextOffset')]);
}

export async function readOffsets(sql: Sql, direction: Direction): Promise<PartitionOffset[]> {
  return sql.query<PartitionOffset>(
    'SELECT topic, partition, next_offset::float8 AS "nextOffset" FROM topic_offsets WHERE direction = $1',
    [direction],
  );
}

export function offsetIn(
  offsets: readonly PartitionOffset[],
  { topic, partition }: { topic: Topic; partition: number },
): number {
  return offsets.find((offset) => offset.topic === topic && offset.partition === partition)?.nextOffset ?? 0;
}
