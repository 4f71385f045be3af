import type { Sql } from './database.js';

export async function hasRows(sql: Sql, text: string, parameters?: readonly unknown[]): Promise<boolean> {
  return (await sql.query(text, parameters)).length > 0;
}

/** For a statement that gives one column. */
export async function readValues<Value = string>(
  sql: Sql,
  text: string,
  parameters?: readonly unknown[],
): Promise<Value[]> {
  return (await sql.query(text, parameters)).map((row) => Object.values(row)[0] as Value);
}

/** `rows` is what follows `FROM`. */
export async function countOf(sql: Sql, rows: string, parameters?: readonly unknown[]): Promise<number> {
  const [row] = await sql.query<{ count: string }>(`SELECT count(*) FROM ${rows}`, parameters);
  return Number(row?.count);
}

/** Turns rows into one array per column, for `unnest($1::text[], $2::bigint[], ...)`. */
export function columnsOf<Row>(rows: readonly Row[], ...columns: ((row: Row) => unknown)[]): unknown[][] {
  return columns.map((column) => rows.map((row) => column(row) ?? null));
}

/** As `columnsOf`, where each column is a field of the rows. */
export const columnsNamed = <Row>(rows: readonly Row[], ...fields: (keyof Row)[]): unknown[][] =>
  fields.map((field) => rows.map((row) => row[field] ?? null));
