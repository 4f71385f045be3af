import type { Hole, Topic } from '#contracts';
import { ASSERT_FIT } from '../database/data-format.js';
import type { Database, Sql } from '../database/database.js';
import { advanceOffsets, offsetIn } from '../restore/offsets.js';
import type { PartitionOffset, PartitionRange } from '../transport/transport.js';

const PLACE = `direction = 'consumed' AND topic = $1 AND partition = $2`;

/**
 * Notes that a partition is read from `first` on. Whatever lies between that and the last message applied is a hole.
 * A second hole in a topic starts its fill again.
 */
export async function noteFirstOffset(
  sql: Sql,
  topic: Topic,
  partition: number,
  first: number,
): Promise<void> {
  // The group was rewound, or this is a new topic, where the old offset would hide both holes and restores.
  if (first === 0) return forgetOffset(sql, topic, partition);
  await sql.query(
    `INSERT INTO holes (topic, messages)
     SELECT $1, missing FROM (SELECT $3::bigint - coalesce((SELECT next_offset FROM topic_offsets WHERE ${PLACE}), 0) AS missing) AS gap
     WHERE missing > 0 AND ${ASSERT_FIT}
     ON CONFLICT (topic) DO UPDATE SET messages = holes.messages + excluded.messages, fill_id = excluded.fill_id, filled_through = 0`,
    [topic, partition, first],
  );
}

/** With a `version`, only if the offset has not been written since. */
export async function forgetOffset(
  sql: Sql,
  topic: Topic,
  partition: number,
  version?: string,
): Promise<void> {
  await sql.query(
    `UPDATE topic_offsets SET next_offset = 0 WHERE ${PLACE} AND ($3::text IS NULL OR xmin::text = $3) AND ${ASSERT_FIT}`,
    [topic, partition, version ?? null],
  );
}

export interface ConsumedOffset extends PartitionOffset {
  /** Changes with every write. The offset does not show one: a topic that is refilled ends where the old one did. */
  readonly version: string;
}

export function readConsumed(sql: Sql): Promise<ConsumedOffset[]> {
  return sql.query<ConsumedOffset>(
    `SELECT topic, partition, next_offset::float8 AS "nextOffset", xmin::text AS version FROM topic_offsets WHERE direction = 'consumed'`,
  );
}

/** Read these in this order, since a consumer commits to its group only what the database has. */
export interface Consumption {
  readonly committed: readonly PartitionOffset[];
  readonly consumed: readonly ConsumedOffset[];
  readonly ranges: readonly PartitionRange[];
}

/** For partitions where no message arrives to show it. */
export async function findHoles(
  database: Database,
  { committed, consumed, ranges }: Consumption,
): Promise<void> {
  // A topic that was made anew may have fewer partitions, and their old offsets would outlive them.
  const gone = consumed
    .filter(({ topic, partition }) => {
      const own = ranges.filter((range) => range.topic === topic);
      return own.length > 0 && own.every((range) => range.partition !== partition);
    })
    .map(({ topic, partition }) => ({ topic, partition, low: 0, high: 0 }));
  for (const range of [...ranges, ...gone]) {
    const { topic, partition, low, high } = range;
    const own = consumed.find((each) => each.topic === topic && each.partition === partition);
    const [offset, ofGroup] = [own?.nextOffset ?? 0, offsetIn(committed, range)];
    // The broker delivers nothing before this.
    const first = ofGroup > high ? low : Math.max(low, ofGroup);
    if (first <= offset && offset <= high) continue;
    await database.transaction(async (tx) => {
      // Unless the consumer has begun on the new topic meanwhile: what it has read would become a hole.
      if (own && offset > high) await forgetOffset(tx, topic, partition, own.version);
      if (first > 0) await noteFirstOffset(tx, topic, partition, first);
      await advanceOffsets(tx, 'consumed', [{ topic, partition, nextOffset: first }]);
    });
  }
}

export function listHoles(sql: Sql): Promise<Hole[]> {
  return sql.query<Hole>(
    'SELECT topic, messages::float8, fill_id AS "fillId", filled_through::text AS "filledThrough" FROM holes ORDER BY topic',
  );
}

/** Without `through`, the writer has no more events, and the hole is closed. */
export async function advanceFill(sql: Sql, fillId: string, through: string | null): Promise<void> {
  await (through === null
    ? sql.query(`DELETE FROM holes WHERE fill_id = $1 AND ${ASSERT_FIT}`, [fillId])
    : sql.query(`UPDATE holes SET filled_through = $2 WHERE fill_id = $1 AND ${ASSERT_FIT}`, [
        fillId,
        through,
      ]));
}
