import {
  readEvent,
  STATUS_AFTER,
  type CloudEvent,
  type EventType,
  type LedgerTrace,
  type OutlayEvent,
  type PaymentStatus,
  type BudgetSnapshot,
  type TermsInForce,
  type TraceDecision,
  type TraceEvent,
  type TraceMandate,
} from '#contracts';
import { serviceOf } from '#ledger-proofs';
import { inherit } from '#spending';
import { paymentIdOf, payeeRef, paypalIdsOf, termsRef } from '../chain/refs.js';

export interface ChainedEvent {
  readonly index: number;
  readonly event: CloudEvent;
}

const SYSTEM = { id: 'mandate-policy', name: 'mandate-policy', role: 'system' } as const;

const DECISION_TYPES = ['payment.approved', 'payment.held', 'payment.denied', 'check.recorded'] as const;
type Decision = OutlayEvent<(typeof DECISION_TYPES)[number]>;

/** The events of these types whose data can be read, by stream position. */
function ofType<Type extends EventType>(
  records: readonly ChainedEvent[],
  ...types: Type[]
): OutlayEvent<Type>[] {
  return records
    .map(({ event }) => readEvent(event))
    .filter((event): event is OutlayEvent => typeof event === 'object' && types.includes(event.type as Type))
    .sort((a, b) => a.streamposition - b.streamposition) as OutlayEvent<Type>[];
}

/** Only these two know which payment a PayPal id belongs to. Anyone can copy our id into a payment of their own. */
export function isFirstHand({ event }: ChainedEvent): boolean {
  return ['mandate-policy', 'payment-executor'].includes(serviceOf(event));
}

function referencesIn(records: readonly ChainedEvent[]): string[] {
  return [...new Set(records.filter(isFirstHand).flatMap(({ event }) => paypalIdsOf(event)))];
}

/** Those of its ids that no other payment has. */
export function ownReferencesIn(records: readonly ChainedEvent[]): string[] {
  const isShared = ofType(records, 'payment.attempt-started').some(
    ({ data }) => data.operation === 'payout' && data.request.requestId !== data.paymentId,
  );
  const batchIds = ofType(records, 'payment.outcome-recorded').map(
    ({ data }) => data.outcome.paypalIds.payoutBatchId,
  );
  return referencesIn(records).filter((id) => !isShared || !batchIds.includes(id));
}

export function decisionIn(records: readonly ChainedEvent[]): Decision | undefined {
  return ofType(records, ...DECISION_TYPES)[0];
}

/** What a payment was judged by: its mandates, any later version that added to its hold, and its own payee's versions. */
export function termsRefsOf(records: readonly ChainedEvent[]): string[] {
  const decisions = ofType(records, ...DECISION_TYPES);
  return [
    ...(decisions[0]?.data.standings ?? []).map(({ mandateId }) => termsRef(mandateId)),
    ...ofType(records, 'payment.hold-amended').map(({ data }) => termsRef(data.mandateId)),
    ...decisions.flatMap(({ data: { listing, proposal } }) =>
      listing ? payeeRef(proposal.payee ?? '', listing.version) : [],
    ),
  ];
}

export interface Gathered {
  readonly reference: string;
  readonly paymentId: string | undefined;
  readonly records: readonly ChainedEvent[];
  /** The records that registered the decision's mandates. */
  readonly terms: readonly ChainedEvent[];
  /** The records that hold the reference itself. */
  readonly direct: readonly ChainedEvent[];
}

/** Puts the records of one payment together as what happened. */
export function traceView({
  reference,
  paymentId,
  records,
  terms,
  direct,
}: Gathered): Omit<LedgerTrace, 'proof'> {
  const decision = decisionIn(records);
  const mandates = mandatesOf(decision?.data.standings ?? [], terms);
  const ownReferences = ownReferencesIn(records);
  const inTime = records.toSorted(
    (a, b) => Date.parse(a.event.time) - Date.parse(b.event.time) || a.index - b.index,
  );
  const outcomes = ofType(records, 'payment.outcome-recorded');
  const named = direct
    .map(({ event }) => paymentIdOf(event))
    .filter((id) => id !== undefined && id !== paymentId);
  return {
    reference,
    paymentId: paymentId ?? null,
    status: statusOf(records),
    decision: decision ? describeDecision(decision, records) : null,
    terms: mandates.at(-1)?.terms ?? null,
    budget: mandates.at(-1)?.budget ?? null,
    mandates,
    review: reviewIn(records),
    ...holdIn(records),
    budgets: decision?.data.budgets,
    directoryPayee: directoryPayeeIn(terms),
    attempts: inTime.filter(({ event }) => /attempt|batch-left/.test(event.type)).map(toTraceEvent),
    outcomes: outcomes.map(({ data, time }) => ({ ...data.outcome, at: time })),
    references: referencesIn(records),
    webhooks: inTime
      .filter(({ event }) => event.type.includes('webhook'))
      .map((record) => ({
        ...toTraceEvent(record),
        matched: paypalIdsOf(record.event).some((id) => ownReferences.includes(id)),
      })),
    related: [...new Set(named as string[])],
    events: inTime.map(toTraceEvent),
  };
}

function toTraceEvent({ index, event }: ChainedEvent): TraceEvent {
  return {
    index,
    id: event.id,
    type: event.type,
    service: serviceOf(event),
    time: event.time,
    data: event.data,
  };
}

function statusOf(records: readonly ChainedEvent[]): PaymentStatus | null {
  const outcome = ofType(records, 'payment.outcome-recorded').at(-1)?.data.outcome;
  const decided = ofType(records, ...(Object.keys(STATUS_AFTER) as EventType[])).at(-1);
  return outcome?.status ?? (decided && STATUS_AFTER[decided.type]) ?? null;
}

/** A hold of an earlier release gets its allowance when it is approved. */
const feeAllowanceIn = (records: readonly ChainedEvent[]): string | undefined =>
  ofType(records, 'payment.held', 'payment.approved').find(({ data }) => data.feeAllowance)?.data
    .feeAllowance;

function describeDecision({ data, time }: Decision, records: readonly ChainedEvent[]): TraceDecision {
  const concerns = 'concerns' in data ? data.concerns : undefined;
  const breaches = 'breaches' in data ? data.breaches : [];
  const verdict = 'expiresAt' in data ? 'HOLD' : 'instruction' in data ? 'ALLOW' : 'DENY';
  return {
    verdict: 'verdict' in data ? data.verdict : verdict,
    rule: breaches[0]?.rule ?? null,
    reason: (breaches[0] ?? concerns?.[0])?.reason ?? null,
    breaches,
    concerns,
    addedAmount: 'addedAmount' in data ? data.addedAmount : undefined,
    feeAllowance: feeAllowanceIn(records),
    decidedAt: time,
    agent: data.agent,
    task: data.task ?? null,
    proposal: data.proposal,
    instruction: 'instruction' in data ? data.instruction : null,
    reasoningHash: data.reasoningHash ?? null,
    evidenceHash: data.evidenceHash ?? null,
    ap2: data.ap2,
  };
}

function reviewIn(records: readonly ChainedEvent[]): LedgerTrace['review'] {
  const last = ofType(records, 'payment.approved', 'payment.rejected').at(-1);
  if (!last?.data.review) return null;
  const { by, note } = last.data.review;
  const cause = 'breaches' in last.data ? last.data.breaches?.[0]?.message : undefined;
  // Release 1 named the person who had tried to approve it.
  if (cause !== undefined) return { by: SYSTEM, approved: false, at: last.time, cause };
  return { by, note, approved: last.type === 'payment.approved', at: last.time };
}

function holdIn(records: readonly ChainedEvent[]): Pick<LedgerTrace, 'tiers' | 'approvals'> {
  const stated = ofType(records, 'payment.held', 'payment.hold-amended').at(-1)?.data;
  if (!stated) return {};
  const approvals = ofType(records, 'payment.approval-given', 'payment.approved').flatMap(
    ({ data: { review }, time }) => (review ? { by: review.by, note: review.note, at: time } : []),
  );
  const above = ('approvalAbove' in stated ? stated.approvalAbove : undefined) ?? '0.00';
  return { tiers: stated.tiers ?? [{ above, count: 1 }], approvals };
}

function directoryPayeeIn(terms: readonly ChainedEvent[]): LedgerTrace['directoryPayee'] {
  const approved = ofType(terms, 'payee.approved').at(-1);
  if (!approved) return undefined;
  const { version, account, askedBy, review } = approved.data;
  return { version, account, askedBy, approvedBy: review.by, approvedAt: approved.time };
}

/** A task's record holds only what it narrows, so the rest is taken from the level above. */
function mandatesOf(standings: readonly BudgetSnapshot[], records: readonly ChainedEvent[]): TraceMandate[] {
  const registrations = ofType(records, 'mandate.registered', 'task.opened');
  let inherited: TermsInForce | null = null;
  return standings.map((standing) => {
    const found = registrations.find(({ data }) => data.mandateId === standing.mandateId);
    if (found?.type !== 'task.opened') {
      inherited = found?.data.terms ?? null;
      return { ...standing, task: null, terms: inherited };
    }
    // A trace gives the cap per payment as it was stated, even where the task's total is lower.
    const { terms } = found.data;
    inherited &&= {
      ...inherit(inherited, terms),
      maxPerPayment: terms.maxPerPayment ?? inherited.maxPerPayment,
    };
    return { ...standing, task: found.data.task, terms: inherited };
  });
}
