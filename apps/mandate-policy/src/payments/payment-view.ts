import type { Approvals, Breach, Check, OutlayEvent, Payment, Review, Tier } from '#contracts';
import { parseStoredEvent, type Sql, type StoredEvent } from '#eventing';
import { givenFor, peopleRequired } from '#mandate-rules';
import { toCompactJws } from '#signing';
import { PAYMENT_JSON, type DecisionType, type PaymentRow } from '../budgets/payment-row.js';
import { POLICY_ACTOR } from '../streams.js';
import { statusMessageOf } from './status-message.js';

export interface DecidedPayment {
  readonly row: PaymentRow;
  readonly decision: StoredEvent<DecisionType>;
}

export async function readDecidedPayments(
  sql: Sql,
  by: 'id' | 'idempotency_key' | 'stream' | 'payee' | 'ap2_open_id',
  values: readonly string[],
  condition = 'true',
): Promise<DecidedPayment[]> {
  const rows = await sql.query<{ row: PaymentRow; message: string }>(
    `SELECT ${PAYMENT_JSON} AS row,
       (SELECT message FROM events WHERE events.stream = payments.stream AND position = decision_position) AS message
     FROM payments WHERE ${by} = ANY($1) AND ${condition}`,
    [values],
  );
  return rows.map(({ row, message }) => ({ row, decision: parseStoredEvent<DecisionType>(message) }));
}

export function tiersOfHold(
  { approvals }: PaymentRow,
  { data }: OutlayEvent<'payment.held'>,
): readonly Tier[] {
  return approvals?.tiers ?? data.tiers ?? [{ above: data.approvalAbove, count: 1 }];
}

function approvalsOf(row: PaymentRow, held: OutlayEvent<'payment.held'>): Approvals {
  const tiers = tiersOfHold(row, held);
  const given =
    row.approvals?.given ?? (row.approved_at && row.review ? [{ ...row.review, at: row.approved_at }] : []);
  return {
    required: peopleRequired(tiers, given),
    given: given.length,
    by: given.map(({ by, note, at }) => ({ by, note, at: new Date(at).toISOString() })),
    tiers: tiers.map((tier) => ({ ...tier, given: givenFor(tier, given) })),
  };
}

export const isWithdrawn = ({ status, review }: PaymentRow): boolean =>
  status === 'rejected' && review?.by.role === 'agent';

/** Release 1 recorded a hold that its mandate forbade under the name of the person who had approved it. */
const reviewOf = ({ status, status_detail, review }: PaymentRow): Review | undefined =>
  status === 'rejected' && status_detail !== null ? { by: POLICY_ACTOR } : (review ?? undefined);

function verdictFields(
  first: Breach | undefined,
  otherwise: string,
): Pick<Check, 'rule' | 'reason' | 'message' | 'remaining' | 'resetsAt'> {
  if (!first) return { rule: null, reason: null, message: otherwise };
  return {
    rule: first.rule,
    reason: first.reason,
    message: first.message,
    remaining: first.remaining,
    resetsAt: first.resetsAt,
  };
}

export function paymentView({ row, decision: { event, signed } }: DecidedPayment): Payment {
  const { proposal } = event.data;
  const instruction = event.type === 'payment.denied' ? undefined : event.data.instruction;
  const hold = event.type === 'payment.held' ? event.data : undefined;
  const paypalIds = row.outcome?.paypalIds ?? {};
  const payment: Payment = {
    id: row.id,
    verdict: row.verdict,
    ...verdictFields(
      event.type === 'payment.denied' ? event.data.breaches[0] : undefined,
      hold
        ? `A person must approve payments above ${hold.approvalAbove} ${proposal.currency}. Do not propose it again; follow its status.`
        : 'The mandate allows this payment. Follow its status to learn whether the money moved.',
    ),
    status: row.status,
    statusDetail: isWithdrawn(row) ? 'Its agent withdrew it.' : (row.status_detail ?? undefined),
    mandateId: proposal.mandateId,
    agent: row.agent,
    task: row.task,
    amount: instruction?.amount ?? proposal.amount,
    currency: proposal.currency,
    payee: proposal.payee ?? null,
    payeeName: instruction?.payeeName,
    rail: instruction?.rail,
    audience: proposal.audience ?? null,
    intent: proposal.intent ?? null,
    invoice: proposal.invoice,
    memo: proposal.memo,
    captureId: proposal.captureId,
    metadata: proposal.metadata,
    openMandateId: event.data.ap2?.verified?.openMandateId,
    payeeVersion: instruction && event.data.listing?.version,
    references: Object.values(paypalIds),
    paypalIds,
    approvalUrl: row.outcome?.approvalUrl,
    fee: row.outcome?.fee,
    holdExpiresAt: hold?.expiresAt,
    approvals: event.type === 'payment.held' ? approvalsOf(row, event) : undefined,
    review: reviewOf(row),
    decidedAt: event.time,
    receipt: toCompactJws(signed),
  };
  return { statusMessage: statusMessageOf(payment), ...payment };
}

export function checkView({ event: { data, time }, signed }: StoredEvent<'check.recorded'>): Check {
  const outcome = data.verdict === 'HOLD' ? 'held for a person to approve' : 'allowed';
  return {
    id: data.checkId,
    verdict: data.verdict,
    ...verdictFields(data.breaches[0], `This payment would be ${outcome}. Nothing was reserved or paid.`),
    decidedAt: time,
    receipt: toCompactJws(signed),
  };
}
