import type { PaymentSum } from '#contracts';
import type { Sql } from '#eventing';
import { formatAmount } from '#money';

/** A condition on a row of `payments`. */
export interface Scope {
  readonly where: string;
  readonly values: readonly unknown[];
}

/** The executor may yet call PayPal for a payment with one of these. */
export const STOPPABLE = `payments.status IN ('approved', 'awaiting_payer', 'unknown')`;

/** `wait`, `end` or `none`. */
export const EFFECT = `coalesce((SELECT effect FROM sending WHERE payment_id = payments.id), 'none')`;

const IS_FROZEN = 'EXISTS (SELECT FROM spending_freeze)';

/** The id of the budget that a row of `mandates` spends from, as it stands in `payments.budget_ids`. */
export const BUDGET_ID = 'CASE WHEN mandates.task IS NULL THEN mandates.root_id ELSE mandates.id END';
export const IS_PAUSED = `budget_ids && ARRAY(SELECT ${BUDGET_ID} FROM mandates WHERE mandates.status = 'paused')`;

/** A scheduled payment whose time has come. */
export const IS_DUE = `payments.status = 'scheduled' AND coalesce(pay_at, '-infinity') <= now()`;
export const IS_HELD_BACK = `(${IS_FROZEN} OR ${IS_PAUSED})`;

export const IS_WAITING = `(${STOPPABLE} AND ${EFFECT} IN ('wait', CASE WHEN ${IS_FROZEN} THEN 'none' END)
  OR ${IS_DUE} AND ${IS_HELD_BACK})`;

export const EVERY_PAYMENT: Scope = { where: 'true', values: [] };

/** With its tasks, and for a root with all its versions. */
export const underMandate = (id: string): Scope => ({
  where: `stream = (SELECT root_id FROM mandates WHERE id = $1)
    AND (SELECT ${BUDGET_ID} FROM mandates WHERE id = $1) = ANY(budget_ids)`,
  values: [id],
});

export const toSuspendedPayee = (id: string): Scope => ({
  where: `recipient = ANY(ARRAY(SELECT recipient FROM payee_accounts WHERE payee_id = $1 AND kind = 'suspended'))`,
  values: [id],
});

export const inRun = (id: string): Scope => ({ where: 'run_id = $1', values: [id] });

export const underOpenMandate = (id: string): Scope => ({ where: 'ap2_open_id = $1', values: [id] });

/** What it or the keys of its tasks proposed, and what it approved, alone or with others. */
export const ofRevokedKey = (id: string): Scope => ({
  where: `(key_id IN (SELECT key_id FROM revoked_keys WHERE revoked_key_id = $1) OR (review IS NOT NULL AND (
    review #>> '{by,id}' = $1
    OR EXISTS (SELECT FROM json_array_elements(approvals->'given') AS given WHERE given #>> '{by,id}' = $1)
  )))`,
  values: [id],
});

export const narrowed = ({ where, values }: Scope, condition: string): Scope => ({
  where: `${where} AND ${condition}`,
  values,
});

interface SumRow {
  readonly currency: string;
  readonly cents: string;
  readonly count: number;
}

const SUMS = 'currency, sum(cents)::text AS cents, count(*)::int';

const sumFrom = (rows: readonly SumRow[]): PaymentSum => ({
  count: rows.reduce((sum, { count }) => sum + count, 0),
  totals: rows.map(({ currency, cents }) => ({ currency, amount: formatAmount(BigInt(cents), currency) })),
});

export const sumOf = async (sql: Sql, { where, values }: Scope): Promise<PaymentSum> =>
  sumFrom(
    await sql.query<SumRow>(`SELECT ${SUMS} FROM payments WHERE ${where} GROUP BY 1 ORDER BY 1`, values),
  );

/** By the id of each mandate, in one pass over their payments. */
export async function waitingUnder(
  sql: Sql,
  mandates: readonly { id: string; rootId: string; budgetId: string }[],
): Promise<Map<string, PaymentSum>> {
  if (mandates.length === 0) return new Map();
  const rows = await sql.query<SumRow & { budget: string }>(
    `SELECT ${SUMS}, budget FROM payments, unnest(budget_ids) AS budget
     WHERE stream = ANY($1) AND budget = ANY($2) AND ${IS_WAITING} GROUP BY budget, currency`,
    [mandates.map(({ rootId }) => rootId), mandates.map(({ budgetId }) => budgetId)],
  );
  return new Map(
    mandates.map(({ id, budgetId }) => [id, sumFrom(rows.filter(({ budget }) => budget === budgetId))]),
  );
}

export const waitingIn = (sql: Sql, scope: Scope): Promise<PaymentSum> =>
  sumOf(sql, narrowed(scope, IS_WAITING));

/** A column for a query on `payments`: the stop that holds an open payment, as JSON. */
export const STOP_JSON = `CASE WHEN ${STOPPABLE} THEN coalesce(
  (SELECT json_build_object('effect', effect, 'cause', cause, 'by', stopped_by)
   FROM (SELECT effect, stop_position FROM sending WHERE payment_id = payments.id OFFSET 0) AS own
     JOIN stops ON stops.position = stop_position),
  (SELECT json_build_object('effect', 'wait', 'cause', 'freeze', 'by', frozen_by) FROM spending_freeze WHERE only_row)
) END`;
