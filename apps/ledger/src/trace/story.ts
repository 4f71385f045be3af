import {
  EVENT_CATALOG,
  type CloudEvent,
  type EventType,
  type LedgerTrace,
  type OutlayEvent,
  type PaymentStatus,
  type Standing,
  type Terms,
  type TraceDecision,
  type TraceEvent,
  type TraceMandate,
} from '#contracts';
import { serviceOf } from '#ledger-proofs';
import { paymentIdOf, paypalIdsOf } from './refs.js';

export interface Chained {
  readonly index: number;
  readonly event: CloudEvent;
}

const DECISION_TYPES = [
  'outlay.payment.approved.v1',
  'outlay.payment.held.v1',
  'outlay.payment.denied.v1',
  'outlay.check.recorded.v1',
] as const;
type Decision = OutlayEvent<(typeof DECISION_TYPES)[number]>;

const STATUS_AFTER: Readonly<Partial<Record<string, PaymentStatus>>> = {
  'outlay.payment.approved.v1': 'approved',
  'outlay.payment.held.v1': 'held',
  'outlay.payment.denied.v1': 'denied',
  'outlay.payment.rejected.v1': 'rejected',
  'outlay.payment.hold-expired.v1': 'expired',
};

/** The events of these types whose data can be read, by stream position. */
function ofType<Type extends EventType>(records: readonly Chained[], ...types: Type[]): OutlayEvent<Type>[] {
  return records
    .map(({ event }) => event)
    .filter(
      ({ type, data }) =>
        types.includes(type as Type) && EVENT_CATALOG.get(type)?.schema.safeParse(data).success,
    )
    .sort((a, b) => a.streamposition - b.streamposition) as OutlayEvent<Type>[];
}

/** Only these two know which payment a PayPal id belongs to. Anyone can copy our id into a payment of their own. */
export function isFirstHand({ event }: Chained): boolean {
  return ['mandate-policy', 'payment-executor'].includes(serviceOf(event));
}

export function referencesIn(records: readonly Chained[]): string[] {
  return [...new Set(records.filter(isFirstHand).flatMap(({ event }) => paypalIdsOf(event)))];
}

export function decisionIn(records: readonly Chained[]): Decision | undefined {
  return ofType(records, ...DECISION_TYPES)[0];
}

export interface Gathered {
  readonly reference: string;
  readonly paymentId: string | undefined;
  readonly records: readonly Chained[];
  /** The records that registered the decision's mandates. */
  readonly terms: readonly Chained[];
  /** The records that hold the reference itself. */
  readonly direct: readonly Chained[];
}

/** Puts the records of one payment together as what happened. */
export function tellStory({
  reference,
  paymentId,
  records,
  terms,
  direct,
}: Gathered): Omit<LedgerTrace, 'proof'> {
  const decision = decisionIn(records);
  const mandates = mandatesOf(decision?.data.standings ?? [], terms);
  const references = referencesIn(records);
  const inTime = records.toSorted(
    (a, b) => Date.parse(a.event.time) - Date.parse(b.event.time) || a.index - b.index,
  );
  const outcomes = ofType(records, 'outlay.payment.outcome-recorded.v1');
  const named = direct
    .map(({ event }) => paymentIdOf(event))
    .filter((id) => id !== undefined && id !== paymentId);
  return {
    reference,
    paymentId: paymentId ?? null,
    status: statusOf(records),
    decision: decision ? describeDecision(decision) : null,
    terms: mandates.at(-1)?.terms ?? null,
    budget: mandates.at(-1)?.budget ?? null,
    mandates,
    review: reviewIn(records),
    attempts: inTime.filter(({ event }) => event.type.includes('attempt')).map(toTraceEvent),
    outcomes: outcomes.map(({ data, time }) => ({ ...data.outcome, at: time })),
    references,
    webhooks: inTime
      .filter(({ event }) => event.type.includes('webhook'))
      .map((record) => ({
        ...toTraceEvent(record),
        matched: paypalIdsOf(record.event).some((id) => references.includes(id)),
      })),
    related: [...new Set(named as string[])],
    events: inTime.map(toTraceEvent),
  };
}

function toTraceEvent({ index, event }: Chained): TraceEvent {
  return {
    index,
    id: event.id,
    type: event.type,
    service: serviceOf(event),
    time: event.time,
    data: event.data,
  };
}

function statusOf(records: readonly Chained[]): PaymentStatus | null {
  const outcome = ofType(records, 'outlay.payment.outcome-recorded.v1').at(-1)?.data.outcome;
  const decided = ofType(records, ...(Object.keys(STATUS_AFTER) as EventType[])).at(-1);
  return outcome?.status ?? STATUS_AFTER[decided?.type ?? ''] ?? null;
}

function describeDecision({ data, time }: Decision): TraceDecision {
  const breaches = 'breaches' in data ? data.breaches : [];
  const verdict = 'expiresAt' in data ? 'HOLD' : 'instruction' in data ? 'ALLOW' : 'DENY';
  return {
    verdict: 'verdict' in data ? data.verdict : verdict,
    rule: breaches[0]?.rule ?? null,
    reason: breaches[0]?.reason ?? null,
    breaches,
    decidedAt: time,
    agent: data.agent,
    task: data.task ?? null,
    proposal: data.proposal,
    instruction: 'instruction' in data ? data.instruction : null,
    reasoningHash: data.reasoningHash ?? null,
    evidenceHash: data.evidenceHash ?? null,
  };
}

function reviewIn(records: readonly Chained[]): LedgerTrace['review'] {
  const last = ofType(records, 'outlay.payment.approved.v1', 'outlay.payment.rejected.v1').at(-1);
  if (!last?.data.review) return null;
  return { ...last.data.review, approved: last.type === 'outlay.payment.approved.v1', at: last.time };
}

/** A task's record holds only what it narrows, so the rest is taken from the level above. */
function mandatesOf(standings: readonly Standing[], records: readonly Chained[]): TraceMandate[] {
  const registrations = ofType(records, 'outlay.mandate.registered.v1', 'outlay.task.opened.v1');
  let inherited: Terms | null = null;
  return standings.map((standing) => {
    const found = registrations.find(({ data }) => data.mandateId === standing.mandateId);
    if (found?.type !== 'outlay.task.opened.v1') {
      inherited = found?.data.terms ?? null;
      return { ...standing, task: null, terms: inherited };
    }
    const { payees: payeeIds, ...narrowed } = found.data.terms;
    const payees = inherited?.payees.filter(({ id }) => payeeIds?.includes(id) ?? true) ?? [];
    inherited &&= { ...inherited, ...narrowed, payees };
    return { ...standing, task: found.data.task, terms: inherited };
  });
}
