import {
  BUDGET_USE,
  type Caller,
  type Concern,
  type EventData,
  type Outcome,
  type OutlayEvent,
  type PaymentStatus,
  type Review,
  type Tier,
  type Verdict,
} from '#contracts';
import { toCents } from '#money';
import type { Bill, BillState } from './bills/bill.js';
import type { BillDocument } from './bills/files.js';
import { readInvoiceNumber } from './bills/invoice-number.js';
import { factorsOf, sharedBudgetId } from './budget.js';
import type { Factors } from './rates.js';
import { recipientOf } from './recipient.js';

/** What a payment was for, and who may read it. */
export interface BillRow {
  readonly id: string;
  readonly stream: string;
  /** The budgets that it counts against: its root's, its tasks', then shared ones. */
  readonly budget_ids: readonly string[];
  readonly agent: string;
  readonly task: string | null;
  readonly key_id: string;
  readonly status: PaymentStatus;
  readonly status_detail: string | null;
  readonly review: Review | null;
  readonly cents: string;
  readonly currency: string;
  readonly payee: string | null;
  /** The account or capture that it pays; null for a denial. */
  readonly recipient: string | null;
  readonly invoice: string | null;
  readonly invoice_total: string | null;
  readonly documents: readonly BillDocument[] | null;
  readonly repeats: string | null;
  /** When it is to be paid, if that is later than its decision. */
  readonly pay_at: string | Date | null;
}

export const payAtMsOf = ({ pay_at: payAt }: Pick<BillRow, 'pay_at'>): number | undefined =>
  payAt ? new Date(payAt).getTime() : undefined;

export const billOf = ({
  recipient,
  payee,
  stream,
  agent,
  cents,
  currency,
  invoice,
  invoice_total: total,
  documents,
  repeats,
  pay_at,
}: BillRow): Bill => ({
  recipient: recipient ?? '',
  payee: payee ?? '',
  rootId: stream,
  agent,
  cents: BigInt(cents),
  currency,
  invoice: readInvoiceNumber(invoice),
  totalCents: total ? BigInt(total) : undefined,
  documents: documents ?? undefined,
  repeats: repeats ?? undefined,
  payAtMs: payAtMsOf({ pay_at }),
});

/** A hold that its mandate ended has a detail, and one that was withdrawn an agent's name. */
export function billStateOf({ status, status_detail, review }: BillRow): BillState {
  if (status === 'held') return 'held';
  if (BUDGET_USE[status] !== 'none') return 'counted';
  return status === 'rejected' && status_detail === null && review?.by.role !== 'agent'
    ? 'rejected'
    : 'freed';
}

export type DecisionType = 'payment.approved' | 'payment.scheduled' | 'payment.held' | 'payment.denied';

/** A payment as it is stored. What never changes and is not searched stays in the decision's event. */
export interface PaymentRow extends BillRow {
  readonly decision_position: number;
  readonly approval_position: number | null;
  /** While it is scheduled: when a person approved it, if one did. */
  readonly approved_at: string | null;
  /** Of its approval, until it is final. A renewal's is in `sending`. */
  readonly deadline: string | null;
  readonly mandate_id: string;
  readonly verdict: Verdict;
  readonly rule: string | null;
  /** Why it was denied, or the first concern of a hold. */
  readonly reason: string | null;
  readonly decided_at: string;
  /** For a hold: when a person gave the last approval, or rejected it. */
  readonly answered_at: string | null;
  /** What was reserved for PayPal's fee. Null unless it is a payout, and for those of earlier releases. */
  readonly fee_allowance: string | null;
  /** What it takes from its budgets beside `cents`, while it counts. */
  readonly fee_cents: string;
  /** The fee that PayPal has named in its currency. */
  readonly charged_fee_cents: string | null;
  readonly factors: Factors | null;
  readonly idempotency_key: string;
  readonly hold_expires_at: string | null;
  readonly outcome: (Outcome & Pick<EventData<'payment.booked'>, 'stop' | 'isUnclaimed'>) | null;
  readonly outcome_position: number;
  /** When it was first booked as being with PayPal, which is no earlier than the money left. */
  readonly sent_at?: string | null;
  readonly erased: boolean;
  /** The root mandate's version that decided it. */
  readonly version_id: string | null;
  readonly audience: string | null;
  readonly intent: string | null;
  readonly metadata: Readonly<Record<string, string>> | null;
  readonly capture_id: string | null;
  /** As proposed, for a denial too. */
  readonly amount: string;
  /** For a hold. Without `tiers`, one approver will do. */
  readonly approvals: { readonly tiers?: readonly Tier[]; readonly given: readonly GivenApproval[] } | null;
  /** The stream positions of outcomes that left its status as it was. */
  readonly repeat_positions: readonly number[] | null;
  /** The AP2 mandates that it uses; null for a denial. */
  readonly ap2_open_id: string | null;
  readonly ap2_closed_id: string | null;
  readonly run_id: string | null;
  readonly run_line: number | null;
  /** The item of an earlier run that it takes the place of. */
  readonly retries: string | null;
  /** Only for an item of a run, whose review lists them. */
  readonly concerns: readonly Concern[] | null;
}

export interface GivenApproval extends Review {
  readonly groups?: string[] | undefined;
  readonly at: string;
}

const DECIDED = {
  'payment.approved': { verdict: 'ALLOW', status: 'approved' },
  'payment.scheduled': { verdict: 'ALLOW', status: 'scheduled' },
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
    approval_position: status === 'approved' ? event.streamposition : null,
    approved_at: status === 'approved' ? event.time : null,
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
    reason:
      (denied ? event.data.breaches : 'concerns' in data ? data.concerns : undefined)?.[0]?.reason ?? null,
    status,
    cents: denied ? '0' : String(toCents(event.data.instruction.amount)),
    currency: data.proposal.currency,
    decided_at: event.time,
    answered_at: null,
    charged_fee_cents: null,
    factors: (!denied && factorsOf(data.budgets)) || null,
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
    intent: data.proposal.intent ?? null,
    metadata: data.proposal.metadata ?? null,
    capture_id: data.proposal.captureId ?? null,
    invoice: data.proposal.invoice ?? null,
    invoice_total: data.instalment && !denied ? String(toCents(data.instalment.total)) : null,
    documents: data.documents?.map(({ sha256, ...compared }) => compared) ?? null,
    amount: data.proposal.amount,
    approvals:
      event.type === 'payment.held' && event.data.tiers ? { tiers: event.data.tiers, given: [] } : null,
    repeat_positions: null,
    ap2_open_id: ap2?.openMandateId ?? null,
    ap2_closed_id: ap2?.closedMandateId ?? null,
    pay_at: data.payAt ?? null,
    run_id: data.run?.id ?? null,
    run_line: data.run?.line ?? null,
    retries: data.run?.retries ?? null,
    concerns: (data.run && event.type === 'payment.held' && event.data.concerns) || null,
    ...feeColumnsOf(denied ? undefined : event.data.feeAllowance),
  };
}
