import type { Page } from '#contracts';
import { readValues, type Sql } from '#eventing';
import { Paging, type PageQuery } from '#service';

export const TIME_AND_ID = /^\d{1,15} [\w-]+$/;

/** SQL that spells a time as the API does. */
export const instant = (column: string): string =>
  `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

/** SQL that gives a time as epoch milliseconds. */
export const epochMs = (column: string): string => `round(extract(epoch FROM ${column}) * 1000)::float8`;

/** A condition, and the value of its `$?` if it has one. */
export type Filter = readonly [condition: string, value?: unknown];

/** One page of the ids in `rows`, by the column `time`. */
export async function newestFirst(
  sql: Sql,
  { rows, time, filters = [] }: { rows: string; time: string; filters?: readonly Filter[] },
  query: PageQuery,
): Promise<Page<string>> {
  const paging = new Paging(query, TIME_AND_ID);
  const values: unknown[] = [];
  const bound = (value: unknown): string => `$${values.push(value)}`;
  const where = filters.map(([condition, value]) => condition.replace('$?', () => bound(value)));
  const [ms, id] = paging.after?.split(' ') ?? [];
  if (id !== undefined) where.push(`(${time}, id) < (${bound(new Date(Number(ms)))}, ${bound(id)})`);
  const found = await sql.query<{ id: string; at: Date }>(
    `SELECT id, ${time} AS at FROM ${rows} WHERE ${where.join(' AND ') || 'true'}
     ORDER BY 2 DESC, 1 DESC LIMIT ${bound(paging.rowsToRead)}`,
    values,
  );
  const { items, next } = paging.page(found, (row) => `${row.at.getTime()} ${row.id}`);
  return { items: items.map((row) => row.id), next };
}

/** The items of a view that gives each row as JSON, in the order of `ids`. */
export const itemsWithIds = <Item>(sql: Sql, view: string, ids: readonly string[]): Promise<Item[]> =>
  readValues<Item>(sql, `${view} WHERE id = ANY($1) ORDER BY array_position($1, id)`, [ids]);
