import type { Breach, Check, Payment } from '#contracts';
import { parseStoredEvent, type Sql, type StoredEvent } from '#eventing';
import { toCompactJws } from '#signing';
import { PAYMENT_JSON, type DecisionType, type PaymentRow } from '../books/payment-row.js';

export interface DecidedPayment {
  readonly row: PaymentRow;
  readonly decision: StoredEvent<DecisionType>;
}

/** `selection` is what follows WHERE. */
export async function readDecidedPayments(
  sql: Sql,
  selection: string,
  parameters: readonly unknown[],
): Promise<DecidedPayment[]> {
  const rows = await sql.query<{ row: PaymentRow; message: string }>(
    `SELECT ${PAYMENT_JSON} AS row,
       (SELECT message FROM events WHERE events.stream = payments.stream AND position = decision_position) AS message
     FROM payments WHERE ${selection}`,
    parameters,
  );
  return rows.map(({ row, message }) => ({ row, decision: parseStoredEvent<DecisionType>(message) }));
}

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
  const instruction = event.type === 'outlay.payment.denied.v1' ? undefined : event.data.instruction;
  const hold = event.type === 'outlay.payment.held.v1' ? event.data : undefined;
  const paypalIds = row.outcome?.paypalIds ?? {};
  return {
    id: row.id,
    verdict: row.verdict,
    ...verdictFields(
      event.type === 'outlay.payment.denied.v1' ? event.data.breaches[0] : undefined,
      hold
        ? `A person must approve payments above ${hold.approvalAbove} ${proposal.currency}. Do not propose it again; follow its status.`
        : 'The mandate allows this payment. Follow its status to learn whether the money moved.',
    ),
    status: row.status,
    statusDetail: row.status_detail ?? undefined,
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
    references: Object.values(paypalIds),
    paypalIds,
    approvalUrl: row.outcome?.approvalUrl,
    fee: row.outcome?.fee,
    holdExpiresAt: hold?.expiresAt,
    review: row.review ?? undefined,
    decidedAt: event.time,
    receipt: toCompactJws(signed),
  };
}

export function checkView({ event: { data, time }, signed }: StoredEvent<'outlay.check.recorded.v1'>): Check {
  const outcome = data.verdict === 'HOLD' ? 'held for a person to approve' : 'allowed';
  return {
    id: data.checkId,
    verdict: data.verdict,
    ...verdictFields(data.breaches[0], `This payment would be ${outcome}. Nothing was reserved or paid.`),
    decidedAt: time,
    receipt: toCompactJws(signed),
  };
}
