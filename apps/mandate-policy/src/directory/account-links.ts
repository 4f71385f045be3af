import { columnsNamed, type Sql } from '#eventing';
import type { Move } from './payee-state.js';

/** In both directions. The rows go in order, so that two changes that link the same accounts cannot deadlock. */
export async function linkAccounts(sql: Sql, moves: readonly Move[]): Promise<void> {
  if (moves.length === 0) return;
  await sql.query(
    `INSERT INTO account_links (recipient, linked, moved_at)
     SELECT recipient, linked, max(moved_at)
     FROM unnest($2::text[] || $1::text[], $1::text[] || $2::text[], $3::timestamptz[]) AS link (recipient, linked, moved_at)
     GROUP BY 1, 2 ORDER BY 1, 2
     ON CONFLICT (recipient, linked) DO UPDATE SET moved_at = greatest(account_links.moved_at, excluded.moved_at)`,
    columnsNamed(moves, 'from', 'to', 'at'),
  );
}
