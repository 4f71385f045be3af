import type { Sql } from '#eventing';

/** Locks names that have no row, until the transaction ends. They are taken in one order, so that nothing deadlocks. */
export async function lockNames(sql: Sql, lockClass: number, names: readonly string[]): Promise<void> {
  if (names.length === 0) return;
  await sql.query(
    `SELECT pg_advisory_xact_lock(${lockClass}, key)
     FROM (SELECT DISTINCT hashtext(name) AS key FROM unnest($1::text[]) AS name ORDER BY 1) AS keys`,
    [names],
  );
}
