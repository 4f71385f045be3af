import type { PayeeVersion } from '#contracts';
import type { Sql } from '#eventing';
import { recipientOfAccount } from '#spending';
import { linkAccounts } from './account-links.js';
import { nameKeyOf } from './name-key.js';
import { askersOf, isNewPairing, isSameAccount, stopsOf, type PayeeState } from './payee-state.js';

/** What ties a payee of the directory to an account. */
export type AccountKind = 'approved' | 'pending' | 'suspended' | 'rejected';

function rowsOf(state: PayeeState): object[] {
  const { id, latest, isOpen, inForce, rejected = [] } = state;
  const row = (kind: AccountKind, { name, account, groups }: PayeeVersion): object => ({
    payee_id: id,
    kind,
    recipient: recipientOfAccount(account),
    account,
    name,
    name_key: nameKeyOf(name),
    groups,
  });
  const askers = askersOf(latest);
  const agents = askers.every(({ role }) => role === 'agent') ? askers.map(({ name }) => name) : null;
  return [
    ...(inForce ? [row('approved', inForce)] : []),
    ...(isOpen && isNewPairing(inForce, latest) ? [{ ...row('pending', latest), agents }] : []),
    ...stopsOf(state).map(({ account }) => row('suspended', { ...(inForce ?? latest), account })),
    ...rejected
      .filter((each) => !inForce || !isSameAccount(each, inForce))
      .map((each) => row('rejected', each)),
  ];
}

/** Makes payees findable by account and by name. A row follows from one payee's stream alone, so a replay in any order agrees. */
export async function storeAccounts(sql: Sql, states: readonly PayeeState[]): Promise<void> {
  const moves = states.flatMap((state) => state.moves ?? []);
  await Promise.all([
    sql.query('DELETE FROM payee_accounts WHERE payee_id = ANY($1)', [states.map(({ id }) => id)]),
    sql.query(
      `INSERT INTO payee_accounts (payee_id, kind, recipient, account, name, name_key, groups, agents)
       SELECT payee_id, kind, recipient, account, name, name_key, groups, agents
       FROM json_populate_recordset(NULL::payee_accounts, $1)`,
      [JSON.stringify(states.flatMap(rowsOf))],
    ),
    linkAccounts(sql, moves),
  ]);
}

/** By recipient: the payees that have its account, or have asked for it. */
export async function readPayeesWith(
  sql: Sql,
  recipients: readonly string[],
): Promise<Map<string, PayeeState[]>> {
  if (recipients.length === 0) return new Map();
  const rows = await sql.query<{ recipient: string; states: PayeeState[] }>(
    `SELECT wanted AS recipient, states FROM unnest($1::text[]) AS wanted, LATERAL (
       SELECT json_agg((SELECT state FROM payees WHERE id = payee_id) ORDER BY payee_id) AS states
       FROM payee_accounts WHERE recipient = wanted AND kind IN ('approved', 'pending')
     ) AS found WHERE states IS NOT NULL`,
    [[...new Set(recipients)]],
  );
  return new Map(rows.map(({ recipient, states }) => [recipient, states]));
}
