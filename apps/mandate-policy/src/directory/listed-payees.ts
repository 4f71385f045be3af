import type { Terms } from '#contracts';
import type { Sql } from '#eventing';
import { recipientOfAccount } from '#spending';
import { nameKeyOf } from './name-key.js';

const COLUMNS = 'mandate_id, root_id, agent, valid_until_ms, payee_id, recipient, account, name, name_key';

export interface ListingMandate {
  readonly mandateId: string;
  readonly rootId: string;
  readonly terms: Pick<Terms, 'agent' | 'payees' | 'validUntil'>;
}

/** Makes the payees that terms list themselves findable by account, id and name. */
export async function addListedPayees(sql: Sql, mandates: readonly ListingMandate[]): Promise<void> {
  const rows = mandates.flatMap(({ mandateId, rootId, terms }) =>
    terms.payees.flatMap(({ id, name, rail, account }) =>
      rail === 'refund' || account === undefined
        ? []
        : {
            mandate_id: mandateId,
            root_id: rootId,
            agent: terms.agent,
            valid_until_ms: Date.parse(terms.validUntil),
            payee_id: id,
            recipient: recipientOfAccount(account),
            account,
            name,
            name_key: nameKeyOf(name),
          },
    ),
  );
  if (rows.length === 0) return;
  await sql.query(
    `INSERT INTO listed_payees (${COLUMNS}) SELECT ${COLUMNS} FROM json_populate_recordset(NULL::listed_payees, $1)`,
    [JSON.stringify(rows)],
  );
}

/** For a mandate that was amended or revoked. */
export async function dropListedPayees(sql: Sql, mandateId: string | undefined): Promise<void> {
  if (mandateId !== undefined)
    await sql.query('DELETE FROM listed_payees WHERE mandate_id = $1', [mandateId]);
}
