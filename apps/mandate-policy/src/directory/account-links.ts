import type { Sql } from '#eventing';
import type { Move } from './payee-state.js';

/** In both directions. The rows go in order, so that two changes that link the same accounts cannot deadlock. */
export async function linkAccounts(sql: Sql, moves: readonly Move[]): Promise<void> {
  if (moves.length === 0) return;
  await sql.query(
    `INSERT INTO account_links (recipient, linked)
     SELECT * FROM unnest($1::text[] || $2::text[], $2::text[] || $1::text[]) ORDER BY 1, 2 ON CONFLICT DO NOTHING`,
    [moves.map(({ from }) => from), moves.map(({ to }) => to)],
  );
}
