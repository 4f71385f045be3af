import { hash } from 'node:crypto';
import {
  isFinal,
  isOfEarlierRelease,
  type ApprovedTerms,
  type DomainEvent,
  type Operation,
  type OutlayEvent,
  type Outcome,
  type OutcomeStatus,
} from '#contracts';
import type { NoteText, PayPalRequest } from '#paypal-client';

export type PaymentEventType =
  `payment.${'attempt-started' | 'attempt-presumed' | 'attempt-refused' | 'batch-left' | 'outcome-recorded' | 'escalated'}`;
export type PaymentEvent = DomainEvent<PaymentEventType>;

/** A payment that mandate-policy has signed for. */
export interface Approval {
  readonly paymentId: string;
  readonly rootId: string;
  readonly eventId?: string;
  readonly traceparent?: string;
  readonly terms: ApprovedTerms;
  /** These are absent where release 1 queued it, or where it was queued again from its attempts. */
  readonly agent?: string;
  readonly note?: NoteText;
  readonly wasHeld?: boolean;
  /** It waited for a date or a run. Like a person's approval, it is renewed past its deadline. */
  readonly wasScheduled?: boolean | undefined;
  readonly runId?: string | undefined;
  /** For a refund: the same for an agent's retry, even if a restore has given that another payment id. */
  readonly retryKey?: string;
}

export const APPROVED = 'payment.approved';

export function approvalOf({ id, time, traceparent, data }: OutlayEvent<typeof APPROVED>): Approval {
  const { rail, amount, currency, account, captureId } = data.instruction;
  const terms = { rail, amount, currency, account, captureId, approvedAt: time, deadline: data.deadline };
  const { paymentId, rootId, agent, proposal, idempotency } = data;
  const note = { invoice: proposal.invoice, memo: proposal.memo };
  const hasRetryKey = rail === 'refund' && !isOfEarlierRelease(paymentId);
  return {
    paymentId,
    rootId,
    eventId: id,
    traceparent,
    terms,
    agent,
    note,
    wasHeld: data.review !== undefined,
    wasScheduled: (data.payAt ?? data.run) !== undefined || undefined,
    runId: data.run?.id,
    retryKey: hasRetryKey ? hash('sha256', `${rootId} ${idempotency.keyHash}`).slice(0, 40) : undefined,
  };
}

/** What a payment's own events add up to. Times are epoch milliseconds. */
export interface ExecutionState {
  readonly outcome?: Outcome;
  /** For a pending payout: whether its payee has yet to claim it. Absent if that is not known. */
  readonly isUnclaimed?: boolean;
  /** It ended unsent because somebody stopped it. */
  readonly wasStopped?: boolean;
  /** When the status last changed. */
  readonly since?: number;
  readonly attempts: number;
  /** The attempts that may have acted without our knowing. */
  readonly openAttempts: readonly number[];
  /** The call being made. Every attempt at it sends this request and no other. */
  readonly call?: {
    readonly operation: Operation;
    readonly request: PayPalRequest;
    readonly firstSentAt: number;
  };
  /** Its last batch was refused. The next holds only its own agent's payouts, and at most so many. */
  readonly maxItems?: number;
  readonly captureBy?: number;
  /** Why its last attempt did nothing, until the next outcome. */
  readonly lastRefusal?: string;
  /** PayPal declined one attempt while another was open. */
  readonly wasDeclined?: boolean;
  /** An attempt may have been lost with the database. */
  readonly isPresumedSent?: boolean;
  /** The last recovery that this payment has taken into account. */
  readonly recoveredAt?: number;
  readonly escalation?: { readonly reason: string; readonly isHalted: boolean };
}

export const INITIAL_STATE: ExecutionState = { attempts: 0, openAttempts: [] };

export type Status = 'approved' | OutcomeStatus;

export const statusOf = (state: ExecutionState): Status => state.outcome?.status ?? 'approved';

/** While this holds, no timer and no refusal may free the reservation. */
export function isInDoubt({ openAttempts, isPresumedSent = false }: ExecutionState): boolean {
  return openAttempts.length > 0 || isPresumedSent;
}

function withOutcome(state: ExecutionState, outcome: Outcome, at: number): ExecutionState {
  const hasMoved = outcome.status !== statusOf(state);
  const next = {
    ...state,
    outcome,
    lastRefusal: undefined,
    ...(hasMoved ? { since: at, escalation: undefined } : {}),
  };
  if (outcome.status === 'unknown') return next;
  // An order that PayPal shows as uncaptured says nothing of a capture that is still on its way.
  if (outcome.status === 'awaiting_payer' && state.call?.operation === 'capture')
    return { ...next, isPresumedSent: undefined };
  // One that a person freed is still followed, and must be found among the items of its batch.
  const isOver = outcome.status === 'paid' || (isFinal(outcome.status) && !outcome.resolution);
  const call = isOver ? undefined : state.call;
  return { ...next, call, openAttempts: [], wasDeclined: undefined, isPresumedSent: undefined };
}

export function evolve(state: ExecutionState, { type, data }: PaymentEvent, at: number): ExecutionState {
  switch (type) {
    case 'payment.attempt-started': {
      const { attempt, operation, request, captureBy } = data;
      const isSameCall = state.call?.request.requestId === request.requestId;
      return {
        ...state,
        attempts: attempt,
        openAttempts: [...state.openAttempts, attempt],
        call: isSameCall ? state.call : { operation, request, firstSentAt: at },
        maxItems: undefined,
        captureBy: captureBy === undefined ? undefined : Date.parse(captureBy),
      };
    }
    case 'payment.attempt-refused':
      return {
        ...state,
        openAttempts: state.openAttempts.filter((attempt) => attempt !== data.attempt),
        wasDeclined: state.wasDeclined === true || !data.isTemporary,
        maxItems: data.maxItems,
        lastRefusal: data.detail,
      };
    case 'payment.batch-left':
      return { ...state, openAttempts: [], maxItems: data.maxItems, wasDeclined: undefined };
    case 'payment.attempt-presumed':
      return { ...state, isPresumedSent: true, recoveredAt: Date.parse(data.recoveredAt) };
    case 'payment.outcome-recorded':
      return {
        ...withOutcome(state, data.outcome, at),
        isUnclaimed: data.isUnclaimed,
        wasStopped: data.stop && true,
      };
    case 'payment.escalated':
      return { ...state, escalation: { reason: data.reason, isHalted: data.isHalted ?? false } };
  }
}
