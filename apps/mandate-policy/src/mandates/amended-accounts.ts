import type { Payee } from '#contracts';
import type { Sql } from '#eventing';
import { recipientOf } from '#spending';
import { linkAccounts } from '../directory/account-links.js';

/** Links the accounts of each payee that these amendments moved, as an approved change does in the directory. */
export async function linkAmendedAccounts(sql: Sql, supersededIds: readonly string[]): Promise<void> {
  const rows = await sql.query<Record<'before' | 'after', Payee[]> & { at: Date }>(
    `SELECT old.terms -> 'payees' AS before, new.terms -> 'payees' AS after, new.created_at AS at
     FROM mandates AS old JOIN mandates AS new ON new.id = old.superseded_by WHERE old.id = ANY($1)`,
    [supersededIds],
  );
  const accountsIn = (payees: readonly Payee[]): Map<string, string> =>
    new Map(payees.filter(({ rail }) => rail !== 'refund').map((payee) => [payee.id, recipientOf(payee)]));
  const moves = rows.flatMap(({ before, after, at }) => {
    const old = accountsIn(before);
    return [...accountsIn(after)].map(([id, to]) => ({ from: old.get(id) ?? to, to, at }));
  });
  await linkAccounts(
    sql,
    moves.filter(({ from, to }) => from !== to),
  );
}
