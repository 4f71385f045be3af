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

/** As `columnsOf`, where each column is a field of the rows. */
export const columnsNamed = <Row>(rows: readonly Row[], ...fields: (keyof Row)[]): unknown[][] =>
  fields.map((field) => rows.map((row) => row[field] ?? null));
