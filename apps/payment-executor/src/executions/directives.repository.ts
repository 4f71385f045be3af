import { isFinal, PAYMENT_STATUSES } from '#contracts';
import { columnsOf, type Sql } from '#eventing';
import type { Directive } from '../rules/directive.js';

export async function readDirectives(
  sql: Sql,
  paymentIds: readonly string[],
): Promise<Map<string, Directive>> {
  const rows = await sql.query<{ payment_id: string; directive: Directive }>(
    'SELECT payment_id, directive FROM directives WHERE payment_id = ANY($1)',
    [paymentIds],
  );
  return new Map(rows.map((row) => [row.payment_id, row.directive]));
}

/** A payment that has ended needs none. */
export async function saveDirectives(tx: Sql, directives: ReadonlyMap<string, Directive>): Promise<void> {
  if (directives.size === 0) return;
  await tx.query(
    `INSERT INTO directives (payment_id, directive, must_end)
     SELECT * FROM unnest($1::text[], $2::json[], $3::boolean[]) AS given (id, directive, must_end)
     WHERE NOT EXISTS (SELECT FROM executions WHERE payment_id = id AND status = ANY($4))
     ON CONFLICT (payment_id) DO UPDATE SET directive = excluded.directive, must_end = excluded.must_end`,
    [
      ...columnsOf(
        [...directives],
        ([paymentId]) => paymentId,
        ([, directive]) => JSON.stringify(directive),
        ([, { ending }]) => ending !== undefined,
      ),
      PAYMENT_STATUSES.filter(isFinal),
    ],
  );
}

/** `open` are payments that could not be ended, as PayPal may have them. Their directives stay. */
export async function settleDirectives(
  tx: Sql,
  ended: readonly string[],
  open: readonly string[],
): Promise<void> {
  if (ended.length + open.length === 0) return;
  await tx.query(
    `WITH gone AS (DELETE FROM directives WHERE payment_id = ANY($1))
     UPDATE directives SET must_end = false WHERE payment_id = ANY($2) AND must_end`,
    [ended, open],
  );
}

/** Before the stream of stops is read anew. What was ended stays ended. */
export async function forgetWaits(tx: Sql): Promise<void> {
  await tx.query(`DELETE FROM directives WHERE directive -> 'ending' IS NULL`);
}
