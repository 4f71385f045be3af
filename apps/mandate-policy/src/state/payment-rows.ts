import type { PaymentRow } from '#spending';
import { BUDGET_USE, isInFlight, isUnreleased, PAYMENT_STATUSES, type PaymentStatus } from '#contracts';
import type { Sql } from '#eventing';

/** As text, because JSON would carry the cents as a float. */
export const PAYMENT_JSON = `to_jsonb(payments) || jsonb_build_object('cents', payments.cents::text, 'amount', payments.amount::text,
  'fee_allowance', payments.fee_allowance::text, 'fee_cents', payments.fee_cents::text, 'invoice_total', payments.invoice_total::text,
  'charged_fee_cents', payments.charged_fee_cents::text)`;

const sqlList = (statuses: readonly PaymentStatus[]): string =>
  `(${statuses.map((status) => `'${status}'`).join(', ')})`;
export const COUNTED_STATUSES: string = sqlList(
  PAYMENT_STATUSES.filter((status) => BUDGET_USE[status] !== 'none'),
);
export const UNRELEASED_STATUSES: string = sqlList(PAYMENT_STATUSES.filter(isUnreleased));
export const IN_FLIGHT_STATUSES: string = sqlList(PAYMENT_STATUSES.filter(isInFlight));

export async function readPaymentRows(sql: Sql, ids: readonly string[]): Promise<PaymentRow[]> {
  if (ids.length === 0) return [];
  const rows = await sql.query<{ payment: PaymentRow }>(
    `SELECT ${PAYMENT_JSON} AS payment FROM payments WHERE id = ANY($1)`,
    [ids],
  );
  return rows.map(({ payment }) => payment);
}

const COLUMNS = `id, stream, decision_position, approval_position, approved_at, budget_ids, mandate_id, agent, task, verdict,
  rule, status, cents, currency, decided_at, idempotency_key, hold_expires_at, review, outcome,
  outcome_position, status_detail, erased, version_id, payee, audience, capture_id, invoice, amount, approvals,
  repeat_positions, ap2_open_id, ap2_closed_id, fee_allowance, fee_cents, key_id, recipient, repeats, deadline,
  pay_at, run_id, run_line, retries, concerns, sent_at, invoice_total, documents, factors, intent, reason,
  metadata, charged_fee_cents, answered_at`;

export async function insertPaymentRows(sql: Sql, rows: readonly PaymentRow[]): Promise<void> {
  if (rows.length === 0) return;
  await sql.query(
    `INSERT INTO payments (${COLUMNS}) SELECT ${COLUMNS} FROM json_populate_recordset(NULL::payments, $1)`,
    [JSON.stringify(rows)],
  );
}

export async function updatePaymentRows(sql: Sql, rows: readonly PaymentRow[]): Promise<void> {
  if (rows.length === 0) return;
  await sql.query(
    `UPDATE payments SET status = new.status, approval_position = new.approval_position, approved_at = new.approved_at,
       review = new.review, outcome = new.outcome, outcome_position = new.outcome_position, status_detail = new.status_detail,
       budget_ids = new.budget_ids, approvals = new.approvals, repeat_positions = new.repeat_positions,
       fee_allowance = new.fee_allowance, fee_cents = new.fee_cents, deadline = new.deadline, sent_at = new.sent_at,
       factors = new.factors, charged_fee_cents = new.charged_fee_cents, answered_at = new.answered_at
     FROM json_populate_recordset(NULL::payments, $1) AS new WHERE payments.id = new.id AND payments.id = ANY($2)`,
    [JSON.stringify(rows), rows.map(({ id }) => id)],
  );
}
