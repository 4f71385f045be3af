import {
  BUDGET_USE,
  type Approvals,
  type Breach,
  type Check,
  type Concern,
  type EventData,
  type OutlayEvent,
  type Payment,
  type PaymentStop,
  type Review,
  type Tier,
} from '#contracts';
import { parseStoredEvent, readAt, type Sql, type StoredEvent } from '#eventing';
import {
  atLeastZero,
  givenFor,
  peopleRequired,
  type DecisionType,
  type GivenApproval,
  type PaymentRow,
} from '#spending';
import { formatAmount, toCents, type Cents } from '#money';
import { toCompactJws } from '#signing';
import { PAYMENT_JSON } from '../state/payment-rows.js';
import { STOP_JSON } from '../state/scopes.js';
import { POLICY_ACTOR } from '../streams.js';
import { statusMessageOf } from './status-message.js';

export interface DecidedPayment {
  readonly row: PaymentRow;
  readonly decision: StoredEvent<DecisionType>;
  /** The stop that holds it while it is open. */
  readonly stop?: PaymentStop | null;
  readonly retriedAs?: string | null;
}

/** A column for a query on `payments`. A retry that was refused, or whose run nobody let through, takes nobody's place. */
export const RETRIED_AS = `(
  SELECT max(successor.id) FROM payments AS successor WHERE successor.retries = payments.id AND successor.verdict <> 'DENY'
    AND (SELECT status IN ('deciding', 'held') OR state ->> 'clearedAt' IS NOT NULL FROM runs WHERE id = successor.run_id))`;

export async function readDecidedPayments(
  sql: Sql,
  by: 'id' | 'idempotency_key',
  values: readonly string[],
): Promise<DecidedPayment[]> {
  const rows = await sql.query<{ row: PaymentRow; stop: PaymentStop | null; retriedAs: string | null }>(
    `SELECT ${PAYMENT_JSON} AS row, ${STOP_JSON} AS stop, CASE WHEN run_id IS NOT NULL THEN ${RETRIED_AS} END AS "retriedAs"
     FROM payments WHERE ${by} = ANY($1)`,
    [values],
  );
  const entries = await readAt(
    sql,
    rows.map(({ row }) => ({ stream: row.stream, position: row.decision_position })),
  );
  const decisions = entries.map(({ message }) => parseStoredEvent<DecisionType>(message));
  const byId = new Map(decisions.map((decision) => [decision.event.data.paymentId, decision]));
  return rows.map(({ row, stop, retriedAs }) => {
    const decision = byId.get(row.id);
    if (!decision) throw new RangeError(`The event store lacks the decision of ${row.id}`);
    return { row, stop, retriedAs, decision };
  });
}

export function tiersOfHold(
  { approvals }: PaymentRow,
  { data }: OutlayEvent<'payment.held'>,
): readonly Tier[] {
  return (
    approvals?.tiers ?? [
      { above: data.approvalAbove ?? formatAmount(0n, data.instruction.currency), count: 1 },
    ]
  );
}

function approvalsOf(row: PaymentRow, held: OutlayEvent<DecisionType>): Approvals | undefined {
  // Until its run is approved, an item has no approvals of its own to count.
  if (held.type !== 'payment.held' || (row.run_id !== null && !row.approvals?.given.length)) return undefined;
  const given =
    row.approvals?.given ?? (row.approved_at && row.review ? [{ ...row.review, at: row.approved_at }] : []);
  return approvalsView(tiersOfHold(row, held), given);
}

export function approvalsView(tiers: readonly Tier[], given: readonly GivenApproval[]): Approvals {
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
export const reviewOf = ({
  status,
  status_detail,
  review,
}: Pick<PaymentRow, 'status' | 'status_detail' | 'review'>): Review | undefined =>
  status === 'rejected' && status_detail !== null ? { by: POLICY_ACTOR } : (review ?? undefined);

type VerdictFields = Omit<Check, 'id' | 'verdict' | 'receipt' | 'decidedAt'>;

function denialFields(breach: Breach): VerdictFields {
  const { rule, reason, message, remaining, resetsAt, duplicateOf, feeAllowance } = breach;
  return { rule, reason, message, remaining, resetsAt, duplicateOf, feeAllowance };
}

function passingFields(message: string, concerns?: Concern[]): VerdictFields {
  return {
    rule: null,
    reason: concerns?.[0]?.reason ?? null,
    message: [...(concerns ?? []).map((concern) => concern.message), message].join(' '),
    duplicateOf: concerns?.find(({ duplicateOf }) => duplicateOf)?.duplicateOf,
    concerns,
  };
}

function whoMustApprove({
  approvalAbove,
  addedAmount,
  instruction,
  run,
  instalment,
}: EventData<'payment.held'>): string {
  const { currency } = instruction;
  if (approvalAbove === undefined) return `A person must approve ${run ? 'its run' : 'it'}.`;
  const added = addedAmount
    ? `, and ${addedAmount} ${currency} that recently went to this payee counts too`
    : '';
  const isByTotal = !added && instalment && toCents(instruction.amount) <= toCents(approvalAbove);
  return `A person must approve payments above ${approvalAbove} ${currency}${isByTotal ? `, and its invoice's total is ${instalment.total}` : added}.`;
}

function verdictFields({ type, data }: OutlayEvent<DecisionType>): VerdictFields {
  if (type === 'payment.denied') return denialFields(data.breaches[0] as Breach);
  return type === 'payment.held'
    ? passingFields(`${whoMustApprove(data)} Do not propose it again; follow its status.`, data.concerns)
    : passingFields('The mandate allows this payment. Follow its status to learn whether the money moved.');
}

/** Of an invoice, after this payment, if it still counts, and what others have taken. */
export const remainingOf = ({ status, cents, currency }: PaymentRow, total: Cents, others: Cents): string =>
  formatAmount(atLeastZero(total - others - (BUDGET_USE[status] === 'none' ? 0n : BigInt(cents))), currency);

export function paymentView({ row, stop, retriedAs, decision: { event, signed } }: DecidedPayment): Payment {
  const { proposal, instalment } = event.data;
  const instruction = event.type === 'payment.denied' ? undefined : event.data.instruction;
  const hold = event.type === 'payment.held' ? event.data : undefined;
  const paypalIds = row.outcome?.paypalIds ?? {};
  const verdict = verdictFields(event);
  // No spread: with one, each member after it is added slowly.
  const payment: Payment = {
    statusMessage: '',
    id: row.id,
    verdict: row.verdict,
    rule: verdict.rule,
    reason: verdict.reason,
    message: verdict.message,
    remaining: verdict.remaining,
    resetsAt: verdict.resetsAt,
    duplicateOf: verdict.duplicateOf,
    concerns: verdict.concerns,
    feeAllowance:
      row.fee_allowance === null
        ? verdict.feeAllowance
        : formatAmount(BigInt(row.fee_allowance), row.currency),
    status: row.status,
    statusDetail: isWithdrawn(row) ? 'Its agent withdrew it.' : (row.status_detail ?? undefined),
    stop: stop ?? (row.outcome?.stop && { effect: 'end', ...row.outcome.stop }),
    mandateId: proposal.mandateId,
    agent: row.agent,
    keyId: row.key_id,
    task: row.task,
    amount: instruction?.amount ?? proposal.amount,
    currency: proposal.currency,
    payee: proposal.payee ?? null,
    payeeName: instruction?.payeeName,
    rail: instruction?.rail,
    audience: proposal.audience ?? null,
    intent: proposal.intent ?? null,
    invoice: proposal.invoice,
    invoiceTotal: instalment?.total,
    invoiceRemaining: instalment && remainingOf(row, toCents(instalment.total), toCents(instalment.earlier)),
    documents: event.data.documents?.map(({ id, sha256 }) => ({ id, sha256 })),
    repeats: proposal.repeats,
    payAt: event.data.payAt,
    runId: event.data.run?.id,
    line: event.data.run?.line,
    retries: event.data.run?.retries,
    retriedAs: retriedAs ?? undefined,
    memo: proposal.memo,
    captureId: proposal.captureId,
    metadata: proposal.metadata,
    openMandateId: event.data.ap2?.verified?.openMandateId,
    payeeVersion: instruction && event.data.listing?.version,
    references: Object.values(paypalIds),
    paypalIds,
    approvalUrl: row.outcome?.approvalUrl,
    fee: row.outcome?.fee,
    isUnclaimed: (row.status === 'pending' && row.outcome?.isUnclaimed) || undefined,
    holdExpiresAt: hold?.expiresAt,
    approvals: approvalsOf(row, event),
    review: reviewOf(row),
    decidedAt: event.time,
    receipt: toCompactJws(signed),
  };
  return Object.assign(payment, { statusMessage: statusMessageOf(payment) });
}

export function checkView({ event: { data, time }, signed }: StoredEvent<'check.recorded'>): Check {
  const [breach] = data.breaches;
  const outcome = data.verdict === 'HOLD' ? 'held for a person to approve' : 'allowed';
  return {
    id: data.checkId,
    verdict: data.verdict,
    ...(breach
      ? denialFields(breach)
      : passingFields(`This payment would be ${outcome}. Nothing was reserved or paid.`, data.concerns)),
    decidedAt: time,
    receipt: toCompactJws(signed),
  };
}
