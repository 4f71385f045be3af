import type { Topic } from '#contracts';
import { columnsOf, type Sql } from './database/database.js';
import type { Mark } from './transport/transport.js';

/** The database's own note of how far it has published and consumed. A backup remembers less than the broker. */
export type Direction = 'published' | 'consumed';

export async function advanceMarks(sql: Sql, direction: Direction, marks: readonly Mark[]): Promise<void> {
  await sql.query(
    `INSERT INTO marks SELECT $1, * FROM unnest($2::text[], $3::int[], $4::bigint[]) WHERE assert_fit() ORDER BY 2, 3
     ON CONFLICT (direction, topic, partition) DO UPDATE SET next_offset = greatest(marks.next_offset, excluded.next_offset)`,
    [direction, ...markColumns(marks)],
  );
}

export async function replaceMarks(sql: Sql, direction: Direction, marks: readonly Mark[]): Promise<void> {
  await sql.query('DELETE FROM marks WHERE direction = $1', [direction]);
  await sql.query('INSERT INTO marks SELECT $1, * FROM unnest($2::text[], $3::int[], $4::bigint[])', [
    direction,
    ...markColumns(marks),
  ]);
}

export async function readMarks(sql: Sql, direction: Direction): Promise<Mark[]> {
  return sql.query<Mark>(
    'SELECT topic, partition, next_offset::float8 AS "nextOffset" FROM marks WHERE direction = $1',
    [direction],
  );
}

export function offsetIn(
  marks: readonly Mark[],
  { topic, partition }: { topic: Topic; partition: number },
): number {
  return marks.find((mark) => mark.topic === topic && mark.partition === partition)?.nextOffset ?? 0;
}

const markColumns = (marks: readonly Mark[]): unknown[][] =>
  columnsOf(
    marks,
    (mark) => mark.topic,
    (mark) => mark.partition,
    (mark) => mark.nextOffset,
  );
