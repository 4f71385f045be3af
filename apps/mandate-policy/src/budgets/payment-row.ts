import {
  BUDGET_USE,
  isInFlight,
  PAYMENT_STATUSES,
  type Caller,
  type EventData,
  type Outcome,
  type OutlayEvent,
  type PaymentStatus,
  type Review,
  type Tier,
  type Verdict,
} from '#contracts';
import type { Sql } from '#eventing';
import { recipientOf } from '#spending';
import { toCents } from '#money';
import type { BillRow } from '../bills/bill-rows.js';
import { sharedBudgetId } from './shared-budget.js';

export type DecisionType = 'payment.approved' | 'payment.held' | 'payment.denied';

/** A row of `payments`, as JSON. What never changes and is not searched stays in the decision's event. */
export interface PaymentRow extends BillRow {
  readonly decision_position: number;
  readonly approval_position: number | null;
  readonly approved_at: string | null;
  /** Of its approval, until it is final. A renewal's is in `sending`. */
  readonly deadline: string | null;
  readonly mandate_id: string;
  readonly verdict: Verdict;
  readonly rule: string | null;
  readonly decided_at: string;
  /** What was reserved for PayPal's fee. Null unless it is a payout, and for those of earlier releases. */
  readonly fee_allowance: string | null;
  /** What it takes from its budgets beside `cents`, while it counts. */
  readonly fee_cents: string;
  readonly idempotency_key: string;
  readonly hold_expires_at: string | null;
  readonly outcome: (Outcome & Pick<EventData<'payment.booked'>, 'stop'>) | null;
  readonly outcome_position: number;
  readonly erased: boolean;
  /** The root mandate's version that decided it. */
  readonly version_id: string | null;
  readonly audience: string | null;
  readonly capture_id: string | null;
  /** As proposed, for a denial too. */
  readonly amount: string;
  /** For a hold. `tiers` is set once an amendment has added to those of its decision. */
  readonly approvals: { readonly tiers?: readonly Tier[]; readonly given: readonly GivenApproval[] } | null;
  /** The stream positions of outcomes that left its status as it was. */
  readonly repeat_positions: readonly number[] | null;
  /** The AP2 mandates that it uses; null for a denial. */
  readonly ap2_open_id: string | null;
  readonly ap2_closed_id: string | null;
}

export interface GivenApproval extends Review {
  readonly groups?: string[] | undefined;
  readonly at: string;
}

/** As text, because JSON would carry the cents as a float. */
export const PAYMENT_JSON = `to_jsonb(payments) || jsonb_build_object('cents', payments.cents::text, 'amount', payments.amount::text,
  'fee_allowance', payments.fee_allowance::text, 'fee_cents', payments.fee_cents::text)`;

const sqlList = (statuses: readonly PaymentStatus[]): string =>
  `(${statuses.map((status) => `'${status}'`).join(', ')})`;
export const COUNTED_STATUSES: string = sqlList(
  PAYMENT_STATUSES.filter((status) => BUDGET_USE[status] !== 'none'),
);
export const IN_FLIGHT_STATUSES: string = sqlList(PAYMENT_STATUSES.filter(isInFlight));

/**
 * Finds one root's payments to `wanted.payee` or `wanted.recipient` by the one index that reads no other root's. Hashes can
 * collide, so compare the columns as well, in a way that offers the planner no other index.
 */
export const underRoot = (column: 'payee' | 'recipient'): string =>
  `cents > 0 AND hashtextextended(stream || ' ' || payments.${column}, 0) = hashtextextended(wanted.root_id || ' ' || wanted.${column}, 0)`;

const DECIDED = {
  'payment.approved': { verdict: 'ALLOW', status: 'approved' },
  'payment.held': { verdict: 'HOLD', status: 'held' },
  'payment.denied': { verdict: 'DENY', status: 'denied' },
} as const;

export function feeColumnsOf(allowance: string | undefined): Pick<PaymentRow, 'fee_allowance' | 'fee_cents'> {
  const cents = allowance === undefined ? null : String(toCents(allowance));
  return { fee_allowance: cents, fee_cents: cents ?? '0' };
}

/**
 * An agent sees its own payments, and a task's key those made under that task. A denial for an unknown mandate is under
 * no task, so the key that got it sees it too.
 */
export function isReadableBy(
  { id, role, name, taskId }: Caller,
  row: Pick<PaymentRow, 'agent' | 'task' | 'budget_ids' | 'key_id'>,
): boolean {
  if (role === 'agent' && row.agent !== name) return false;
  return taskId === undefined || (row.task !== null && row.budget_ids.includes(taskId)) || row.key_id === id;
}

export function rowOfDecision(event: OutlayEvent<DecisionType>): PaymentRow {
  const { data } = event;
  const { verdict, status } = DECIDED[event.type];
  const denied = event.type === 'payment.denied';
  const ap2 = denied ? undefined : data.ap2?.verified;
  return {
    id: data.paymentId,
    stream: event.streamid,
    decision_position: event.streamposition,
    approval_position: verdict === 'ALLOW' ? event.streamposition : null,
    approved_at: verdict === 'ALLOW' ? event.time : null,
    deadline: event.type === 'payment.approved' ? event.data.deadline : null,
    budget_ids: [
      ...data.standings.map(({ mandateId }, depth) => (depth === 0 ? event.streamid : mandateId)),
      ...(denied ? [] : (data.budgets ?? [])).map(({ name }) => sharedBudgetId(name)),
    ],
    mandate_id: data.proposal.mandateId,
    agent: data.agent,
    task: data.task ?? null,
    verdict,
    rule: denied ? (event.data.breaches[0]?.rule ?? null) : null,
    status,
    cents: denied ? '0' : String(toCents(event.data.instruction.amount)),
    currency: data.proposal.currency,
    decided_at: event.time,
    ...feeColumnsOf(denied ? undefined : event.data.feeAllowance),
    key_id: data.keyId,
    recipient: denied ? null : recipientOf(event.data.instruction),
    repeats: data.proposal.repeats ?? null,
    idempotency_key: data.idempotency.keyHash,
    hold_expires_at: event.type === 'payment.held' ? event.data.expiresAt : null,
    review: null,
    outcome: null,
    outcome_position: 0,
    status_detail: null,
    erased: false,
    version_id: data.standings[0]?.mandateId ?? null,
    payee: data.proposal.payee ?? null,
    audience: data.proposal.audience ?? null,
    capture_id: data.proposal.captureId ?? null,
    invoice: data.proposal.invoice ?? null,
    amount: data.proposal.amount,
    approvals: null,
    repeat_positions: null,
    ap2_open_id: ap2?.openMandateId ?? null,
    ap2_closed_id: ap2?.closedMandateId ?? null,
  };
}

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
  repeat_positions, ap2_open_id, ap2_closed_id, fee_allowance, fee_cents, key_id, recipient, repeats, deadline`;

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
       fee_allowance = new.fee_allowance, fee_cents = new.fee_cents, deadline = new.deadline
     FROM json_populate_recordset(NULL::payments, $1) AS new WHERE payments.id = new.id AND payments.id = ANY($2)`,
    [JSON.stringify(rows), rows.map(({ id }) => id)],
  );
}
