import type { Page } from '#contracts';
import type { Sql } from '#eventing';
import { Paging, type PageQuery } from '#service';

const KEY = /^\d{1,15} [\w-]+$/;

export interface Listing<Item> {
  /** A SELECT whose rows are items, without a WHERE. */
  readonly select: string;
  readonly timeColumn: string;
  readonly idColumn: string;
  readonly timeOf: (item: Item) => string;
  /** Columns and the values that they must have, where one is given. */
  readonly filters?: Readonly<Record<string, string | undefined>>;
}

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

export async function newestFirst<Item extends { id: string }>(
  sql: Sql,
  { select, timeColumn, idColumn, timeOf, filters = {} }: Listing<Item>,
  query: PageQuery,
): Promise<Page<Item>> {
  const paging = new Paging(query, KEY);
  const [ms, id = ''] = paging.after?.split(' ') ?? [];
  const given = Object.entries(filters).filter(([, value]) => value !== undefined);
  const items = await readItems<Item>(
    sql,
    `${select} WHERE (${timeColumn}, ${idColumn}) < ($1::timestamptz, $2)
     ${given.map(([column], index) => `AND ${column} = $${index + 4}`).join(' ')}
     ORDER BY ${timeColumn} DESC, ${idColumn} DESC LIMIT $3`,
    [
      ms === undefined ? 'infinity' : new Date(Number(ms)),
      id,
      paging.rowsToRead,
      ...given.map(([, value]) => value),
    ],
  );
  return paging.page(items, (item) => `${Date.parse(timeOf(item))} ${item.id}`);
}
