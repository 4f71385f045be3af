import {
  STATUS_AFTER,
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
import { ofType, type ChainedEvent } from './records.js';
import { runApprovalsOfItem, runIn } from './run-view.js';

const SYSTEM = { id: 'mandate-policy', name: 'mandate-policy', role: 'system' } as const;

const DECISION_TYPES = [
  'payment.approved',
  'payment.scheduled',
  'payment.held',
  'payment.denied',
  'check.recorded',
] as const;
type Decision = OutlayEvent<(typeof DECISION_TYPES)[number]>;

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
    review: decision ? reviewIn(records) : null,
    ...(decision && holdIn(records, decision)),
    releasedAt: ofType(records, 'payment.approved').find(({ data }) => data.payAt ?? data.run)?.time,
    run: runIn(records, decision?.data.run),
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
  // A run's last approval schedules its held items, with no event of their own.
  const isCleared =
    decided?.type === 'payment.held' && runApprovalsOfItem(records).some(({ data }) => data.isLast);
  if (isCleared && !outcome) return 'scheduled';
  return outcome?.status ?? (decided && STATUS_AFTER[decided.type]) ?? null;
}

/** A hold of an earlier release gets its allowance when it is approved. */
const feeAllowanceIn = (records: readonly ChainedEvent[]): string | undefined =>
  ofType(records, 'payment.held', 'payment.scheduled', 'payment.approved').find(
    ({ data }) => data.feeAllowance,
  )?.data.feeAllowance;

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
    payAt: data.payAt,
    agent: data.agent,
    task: data.task ?? null,
    proposal: data.proposal,
    instruction: 'instruction' in data ? data.instruction : null,
    reasoningHash: data.reasoningHash ?? null,
    evidenceHash: data.evidenceHash ?? null,
    documents: data.documents?.map(({ id, sha256 }) => ({ id, sha256 })),
    instalment: data.instalment,
    ap2: data.ap2,
  };
}

/** A release repeats the review, so the approval is the first record that has one. */
function lastApprovalIn(
  records: readonly ChainedEvent[],
): OutlayEvent<'run.approved' | 'payment.scheduled' | 'payment.approved'> | undefined {
  return (
    runApprovalsOfItem(records).find(({ data }) => data.isLast) ??
    ofType(records, 'payment.scheduled', 'payment.approved').find(({ data }) => data.review)
  );
}

function reviewIn(records: readonly ChainedEvent[]): LedgerTrace['review'] {
  const last = ofType(records, 'payment.rejected').at(-1) ?? lastApprovalIn(records);
  if (!last?.data.review) return null;
  const { by, note } = last.data.review;
  const breach = 'breaches' in last.data ? last.data.breaches?.[0] : undefined;
  // Release 1 named the person who had tried to approve it.
  if (breach)
    return { by: SYSTEM, approved: false, at: last.time, cause: breach.message, reason: breach.reason };
  return { by, note, approved: last.type !== 'payment.rejected', at: last.time };
}

function holdIn(
  records: readonly ChainedEvent[],
  decision: Decision,
): Pick<LedgerTrace, 'tiers' | 'approvals'> {
  const isItem = decision.data.run !== undefined;
  const given = isItem
    ? runApprovalsOfItem(records)
    : [...ofType(records, 'payment.approval-given'), lastApprovalIn(records)];
  const approvals = given.flatMap((each) =>
    each?.data.review ? { by: each.data.review.by, note: each.data.review.note, at: each.time } : [],
  );
  if (decision.type !== 'payment.held') return approvals.length > 0 ? { approvals } : {};
  const { approvalAbove, tiers } = decision.data;
  const amended = isItem ? undefined : ofType(records, 'payment.hold-amended').at(-1)?.data.tiers;
  // An item may be held for its run alone, whose tiers are not its own.
  const usual = isItem && approvalAbove === undefined ? [] : [{ above: approvalAbove ?? '0.00', count: 1 }];
  return { tiers: amended ?? tiers ?? usual, approvals };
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
