import type { ApprovedTerms, Fact, Operation, Outcome, OutcomeStatus, PAYMENT_EVENTS } from '#contracts';
import type { PayPalRequest } from '#paypal-client';

export type PaymentEventType = keyof typeof PAYMENT_EVENTS;
export type PaymentFact = Fact<PaymentEventType>;

/** A payment that mandate-policy has signed for. */
export interface Approval {
  readonly paymentId: string;
  readonly rootId: string;
  readonly eventId?: string;
  readonly traceparent?: string;
  readonly terms: ApprovedTerms;
}

/** What a payment's own events add up to. Times are epoch milliseconds. */
export interface Progress {
  readonly outcome?: Outcome;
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
  readonly captureBy?: number;
  /** PayPal declined one attempt while another was open. */
  readonly wasDeclined?: boolean;
  /** An attempt may have been lost with the database. */
  readonly isPresumedSent?: boolean;
  /** The last recovery that this payment has taken into account. */
  readonly recoveredAt?: number;
  readonly escalation?: { readonly reason: string; readonly isHalted: boolean };
}

export const NO_PROGRESS: Progress = { attempts: 0, openAttempts: [] };

export type Status = 'approved' | OutcomeStatus;

export const statusOf = (progress: Progress): Status => progress.outcome?.status ?? 'approved';
export const isFreed = (status: Status): boolean =>
  status === 'failed' || status === 'expired' || status === 'returned';
export const isFinal = (status: Status): boolean => status === 'paid' || isFreed(status);

/** While this holds, no timer and no refusal may free the reservation. */
export function isInDoubt({ openAttempts, isPresumedSent = false }: Progress): boolean {
  return openAttempts.length > 0 || isPresumedSent;
}

function withOutcome(progress: Progress, outcome: Outcome, at: number): Progress {
  const hasMoved = outcome.status !== statusOf(progress);
  const next = { ...progress, outcome, ...(hasMoved ? { since: at, escalation: undefined } : {}) };
  if (outcome.status === 'unknown') return next;
  // An order that PayPal shows as uncaptured says nothing of a capture that is still on its way.
  if (outcome.status === 'awaiting_payer' && progress.call?.operation === 'capture')
    return { ...next, isPresumedSent: undefined };
  const call = isFinal(outcome.status) ? undefined : progress.call;
  return { ...next, call, openAttempts: [], wasDeclined: undefined, isPresumedSent: undefined };
}

export function evolve(progress: Progress, { type, data }: PaymentFact, at: number): Progress {
  switch (type) {
    case 'outlay.payment.attempt-started.v1': {
      const { attempt, operation, request, captureBy } = data;
      return {
        ...progress,
        attempts: attempt,
        openAttempts: [...progress.openAttempts, attempt],
        call:
          progress.call?.operation === operation ? progress.call : { operation, request, firstSentAt: at },
        captureBy: captureBy === undefined ? undefined : Date.parse(captureBy),
      };
    }
    case 'outlay.payment.attempt-refused.v1':
      return {
        ...progress,
        openAttempts: progress.openAttempts.filter((attempt) => attempt !== data.attempt),
        wasDeclined: progress.wasDeclined === true || !data.isTemporary,
      };
    case 'outlay.payment.attempt-presumed.v1':
      return { ...progress, isPresumedSent: true, recoveredAt: Date.parse(data.recoveredAt) };
    case 'outlay.payment.outcome-recorded.v1':
      return withOutcome(progress, data.outcome, at);
    case 'outlay.payment.escalated.v1':
      return { ...progress, escalation: { reason: data.reason, isHalted: data.isHalted ?? false } };
  }
}
