import type { SelectQueryBuilder } from 'typeorm';
import type { Page } from '#contracts';
import type { Sql } from '#eventing';
import { Paging, type PageQuery } from '#service';

export const TIME_AND_ID = /^\d{1,15} [\w-]+$/;

/** Rows with one column, `item`, as JSON. */
export async function readItems<Item>(
  sql: Sql,
  text: string,
  parameters: readonly unknown[],
): Promise<Item[]> {
  return (await sql.query<{ item: Item }>(text, parameters)).map(({ item }) => item);
}

/** SQL that spells a time as the API does. */
export const instant = (column: string): string =>
  `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

/** SQL that gives a time as epoch milliseconds. */
export const epochMs = (column: string): string => `round(extract(epoch FROM ${column}) * 1000)::float8`;

/** One page of the entities that `builder` selects, by the time in `property`. */
export async function newestFirst<
  Property extends string,
  Entity extends Record<Property, Date> & { id: string },
>(builder: SelectQueryBuilder<Entity>, property: Property, query: PageQuery): Promise<Page<Entity>> {
  const paging = new Paging(query, TIME_AND_ID);
  const [time, key] = [`${builder.alias}.${property}`, `${builder.alias}.id`];
  const [ms, id] = paging.after?.split(' ') ?? [];
  if (id !== undefined)
    builder.andWhere(`(${time}, ${key}) < (:time, :id)`, { time: new Date(Number(ms)), id });
  const entities = await builder
    .orderBy({ [time]: 'DESC', [key]: 'DESC' })
    .limit(paging.rowsToRead)
    .getMany();
  return paging.page(entities, (entity) => `${entity[property].getTime()} ${entity.id}`);
}

/** The same page as the API shows it. `select` gives each row as JSON, as the reports read it too. */
export async function withItems<Item>(
  sql: Sql,
  select: string,
  { items, next }: Page<{ id: string }>,
): Promise<Page<Item>> {
  const ids = items.map(({ id }) => id);
  return {
    items: await readItems<Item>(sql, `${select} WHERE id = ANY($1) ORDER BY array_position($1, id)`, [ids]),
    next,
  };
}
