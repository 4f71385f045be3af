import type { StillPaying } from '#contracts';
import { readClockMs, type Sql } from '#eventing';
import { recipientOfAccount } from '#spending';
import { nameKeyOf } from '../directory/name-key.js';
import type { PayeeState } from '../directory/payee-state.js';

const SHOWN = 100;

/**
 * The mandates that would pay an old account after the open request was approved: those that list it, and those that reach it
 * through another payee of the directory. An account that a suspension stops is paid by none.
 */
export async function readStillPaying(sql: Sql, { id, latest }: PayeeState): Promise<StillPaying> {
  const nowMs = await readClockMs(sql);
  const rows = await sql.query<StillPaying['mandates'][number] & { until: string }>(
    `WITH old AS (
       SELECT recipient FROM payee_accounts WHERE (payee_id = $1 OR name_key = $2) AND kind IN ('approved', 'suspended')
       UNION SELECT recipient FROM listed_payees WHERE (payee_id = $1 OR name_key = $2) AND valid_until_ms >= $4
     ), payable AS (
       SELECT recipient FROM old WHERE recipient <> $3 AND NOT EXISTS (
         SELECT FROM payee_accounts WHERE recipient = old.recipient AND kind = 'suspended'
       )
     ), paying AS (
       SELECT mandate_id, payee_id, account FROM payable JOIN listed_payees USING (recipient) WHERE valid_until_ms >= $4
       UNION
       SELECT mandates.id, payee_id, account FROM payable JOIN payee_accounts USING (recipient)
       JOIN mandates ON task IS NULL AND status IN ('active', 'paused') AND (terms->'payeeGroups')::jsonb ?| groups
       WHERE kind = 'approved' AND payee_id <> $1
         AND NOT EXISTS (SELECT FROM listed_payees WHERE mandate_id = mandates.id AND payee_id = payee_accounts.payee_id)
     )
     SELECT id, name, agent, payee_id AS payee, account, terms->>'validUntil' AS until
     FROM paying JOIN mandates ON id = mandate_id ORDER BY created_at DESC, id, payee_id`,
    [id, nameKeyOf(latest.name), recipientOfAccount(latest.account), nowMs],
  );
  const inForce = rows.filter(({ until }) => Date.parse(until) >= nowMs);
  return { mandates: inForce.slice(0, SHOWN).map(({ until, ...mandate }) => mandate), count: inForce.length };
}
