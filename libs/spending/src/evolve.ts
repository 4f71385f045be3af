import {
  BUDGET_USE,
  isFinal,
  type OutlayEvent,
  type PaymentStatus,
  type SharedBudgetSnapshot,
} from '#contracts';
import { centsRoundedUp } from '#money';
import { factorsOf, sharedBudgetId } from './budget.js';
import { feeTaken } from './fees.js';
import {
  feeColumnsOf,
  payAtMsOf,
  rowOfDecision,
  type DecisionType,
  type GivenApproval,
  type PaymentRow,
} from './payment.js';
import { converted } from './rates.js';
import type { SpendingState } from './state.js';
import { costIn, type Charge } from './windows.js';

export type PaymentEventType =
  | DecisionType
  | 'payment.rejected'
  | 'payment.hold-expired'
  | 'payment.booked'
  | 'payment.approval-given'
  | 'payment.hold-amended';

type Change = OutlayEvent<Exclude<PaymentEventType, 'payment.held' | 'payment.denied'>>;

/** A person's approval of a hold is none, nor the release of a scheduled payment: they change one that was decided before. */
export function isDecision({ type, data }: OutlayEvent): boolean {
  if (type === 'payment.approved') return !(data.review ?? data.payAt ?? data.run);
  return type === 'payment.scheduled' ? !data.review : type === 'payment.held' || type === 'payment.denied';
}

/** Applies an event to its payment and to the budgets that the state has. Deciding, booking and rebuilding all go through it. */
export function evolve(state: SpendingState, event: OutlayEvent<PaymentEventType>): PaymentRow {
  const before = isDecision(event) ? undefined : state.payment(event.data.paymentId);
  const after = before
    ? { ...before, ...changesBy(event as Change, before) }
    : rowOfDecision(event as OutlayEvent<DecisionType>);
  state.payments.set(after.id, after);
  if (before) charge(state, chargeOf(before), -1);
  else useAp2(state, after);
  charge(state, chargeOf(after), 1);
  return after;
}

export const chargeOf = (payment: PaymentRow): Charge => ({
  budgetIds: payment.budget_ids,
  payee: payment.payee ?? '',
  recipient: payment.recipient ?? '',
  use: BUDGET_USE[payment.status],
  cents: BigInt(payment.cents),
  feeCents: BigInt(payment.fee_cents),
  factors: payment.factors ?? undefined,
  decidedAtMs: Date.parse(payment.decided_at),
  payAtMs: payAtMsOf(payment),
  isUnattended: payment.verdict === 'ALLOW',
});

/** Counts a payment in those of its budgets that the state has, or with a negative sign takes it out. */
export function charge(state: SpendingState, taken: Charge, sign: 1 | -1): void {
  if (taken.use === 'none') return;
  for (const id of taken.budgetIds) {
    const before = state.budgets.get(id);
    if (!before) continue;
    const cents = BigInt(sign) * converted(taken.cents, taken.factors?.[id]);
    const feeCents = BigInt(sign) * costIn(id, taken) - cents;
    const budget =
      (taken.payAtMs ?? 0) > (before.lastPayAtMs ?? 0) ? { ...before, lastPayAtMs: taken.payAtMs } : before;
    state.budgets.set(
      id,
      taken.use === 'reserved'
        ? { ...budget, reserved: budget.reserved + cents + feeCents }
        : { ...budget, spent: budget.spent + cents, fees: budget.fees + feeCents },
    );
  }
  state.meters.count(taken, sign);
}

function useAp2(state: SpendingState, payment: PaymentRow): void {
  const { ap2_open_id: id, ap2_closed_id: closedId } = payment;
  const open = id !== null && state.openMandates.get(id);
  if (!open || closedId === null) return;
  const { cents, count } = open.usage;
  const usage = {
    cents: cents + BigInt(payment.cents),
    count: count + 1,
    lastMs: Date.parse(payment.decided_at),
  };
  state.openMandates.set(id, { ...open, usage });
  state.usedClosedMandates.add(closedId);
}

const withApproval = ({ approvals }: PaymentRow, approval: GivenApproval): PaymentRow['approvals'] => ({
  ...approvals,
  given: [...(approvals?.given ?? []), approval],
});

const isWithPayPal = (status: PaymentStatus): boolean => status === 'pending' || status === 'paid';

function byLastApproval(
  { type, data, time }: OutlayEvent<'payment.approved' | 'payment.scheduled'>,
  payment: PaymentRow,
): Partial<PaymentRow> {
  const review = data.review as Omit<GivenApproval, 'at'>;
  // `approved_at` will be the time of a scheduled payment's release, so its approval keeps its own.
  const isListed = data.approvers !== undefined || type === 'payment.scheduled';
  return {
    ...feeColumnsOf(data.feeAllowance),
    review: { by: review.by, note: review.note },
    approvals: isListed ? withApproval(payment, { ...review, at: time }) : null,
    approved_at: time,
    answered_at: time,
  };
}

/** For the shared budgets that an amendment adds to a hold. */
export function countedAlsoIn(
  added: readonly SharedBudgetSnapshot[],
  { budget_ids: ids, factors }: PaymentRow,
): Pick<PaymentRow, 'budget_ids' | 'factors'> {
  const more = factorsOf(added);
  return {
    budget_ids: [...ids, ...added.map(({ name }) => sharedBudgetId(name))],
    factors: more ? { ...factors, ...more } : factors,
  };
}

function changesBy(event: Change, payment: PaymentRow): Partial<PaymentRow> {
  switch (event.type) {
    case 'payment.scheduled':
      return { status: 'scheduled', ...byLastApproval(event, payment) };
    case 'payment.approved':
      return {
        status: 'approved',
        ...(payment.status === 'held' && byLastApproval(event, payment)),
        approval_position: event.streamposition,
        approved_at: event.time,
        deadline: event.data.deadline,
      };
    case 'payment.approval-given':
      return {
        approvals: withApproval(payment, { ...event.data.review, at: event.time }),
      };
    case 'payment.hold-amended': {
      const approvals = { tiers: event.data.tiers, given: payment.approvals?.given ?? [] };
      return { ...countedAlsoIn(event.data.budgets, payment), approvals };
    }
    case 'payment.rejected': {
      const { review, breaches } = event.data;
      const isAnswer =
        payment.status === 'held' && !breaches?.length && !['agent', 'system'].includes(review.by.role);
      return {
        status: 'rejected',
        review,
        status_detail: breaches?.[0]?.message ?? null,
        ...(isAnswer && { answered_at: event.time }),
      };
    }
    case 'payment.hold-expired':
      return { status: 'expired', status_detail: 'No approver answered in time.' };
    case 'payment.booked': {
      const { outcome, outcomePosition, stop, isUnclaimed } = event.data;
      const { status, repeat_positions: repeats, fee_allowance: allowance, currency } = payment;
      return {
        fee_cents: String(feeTaken(BigInt(allowance ?? 0), outcome.fee, currency, outcome.status === 'paid')),
        charged_fee_cents:
          outcome.fee?.currency === currency ? String(centsRoundedUp(outcome.fee.amount)) : null,
        repeat_positions: status === outcome.status ? [...(repeats ?? []), event.streamposition] : repeats,
        status: outcome.status,
        outcome: { ...outcome, stop, isUnclaimed },
        ...(isFinal(outcome.status) && { deadline: null }),
        outcome_position: outcomePosition,
        ...(isWithPayPal(outcome.status) && !isWithPayPal(status) && { sent_at: event.time }),
        status_detail: outcome.detail ?? null,
      };
    }
  }
}
