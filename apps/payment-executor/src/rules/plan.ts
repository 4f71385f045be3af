import { isFinal, isFreed } from '#contracts';
import type { CallResult } from '../rails/call-result.js';
import { isBatched } from '../rails/index.js';
import { isOwnRefusal } from './apply-refusal.js';
import { attempt, deadlineOf, expire, handOver, requestFor, STOP } from './attempt.js';
import { isInDoubt } from './execution-state.js';
import { mayBeInLostBatch, presumeSentIfRestored } from './restores.js';
import type { Conditions, Next, Policy, Ready } from './steps.js';
import { endUnsent } from './stopping.js';
import type { PaymentExecution } from './payment-execution.js';

const SHORTEST_WAIT_MS = 1_000;
const LONGEST_RETRY_WAIT_MS = 15 * 60_000;
const LONGEST_PENDING_WAIT_MS = 3_600_000;
const LONGEST_PAYER_WAIT_MS = 30_000;

const within = (longestMs: number, delayMs: number): number =>
  Math.min(longestMs, Math.max(SHORTEST_WAIT_MS, delayMs));
const ageOf = ({ now, state }: PaymentExecution): number => now - (state.since ?? now);
const isReadable = ({ ids, rail }: PaymentExecution): boolean => ids[rail.resourceIdField] !== undefined;

/** A person's word frees a reservation, but PayPal has the last one while it still holds the payment. */
function isWatched(execution: PaymentExecution): boolean {
  return (
    isFreed(execution.status) && execution.state.outcome?.resolution !== undefined && isReadable(execution)
  );
}

function alertIfOverdue(execution: PaymentExecution, policy: Policy): void {
  const limitMs =
    execution.status === 'unknown'
      ? policy.unknownAlertMs
      : execution.status === 'pending'
        ? policy.pendingAlertMs
        : Infinity;
  if (ageOf(execution) < limitMs) return;
  const since = new Date(execution.now - ageOf(execution)).toISOString();
  execution.escalate(
    `It has been ${execution.status} since ${since}, and is still being followed. ${execution.state.outcome?.detail ?? ''}`.trim(),
  );
}

/** What to do with a payment whose time has come, and on which no step is in flight. */
export function planWhenDue(execution: PaymentExecution, conditions: Conditions): Next | Ready {
  if (isFinal(execution.status)) return isWatched(execution) ? { kind: 'read', ids: execution.ids } : STOP;
  if (execution.state.escalation?.isHalted) return STOP;
  if (execution.status !== 'pending') presumeSentIfRestored(execution, conditions);
  const { ending } = execution.directive;
  if (ending && endUnsent(execution, ending)) return STOP;
  if (isInDoubt(execution.state))
    execution.record({
      status: 'unknown',
      detail: 'An attempt was started, and its answer was never recorded.',
    });
  alertIfOverdue(execution, conditions);
  if (isReadable(execution)) return { kind: 'read', ids: execution.ids };
  const { firstOperation } = execution.rail;
  if (!isBatched(execution.approval)) return attempt(execution, firstOperation, conditions);
  if (mayBeInLostBatch(execution, conditions))
    return handOver(
      execution,
      'It may have been sent in a batch whose record was lost with the database, so sending it could pay twice.',
    );
  return requestFor(execution, firstOperation, conditions);
}

/** Whether its next step is one of the calls that PayPal limits. */
export function isPaced(execution: PaymentExecution): boolean {
  return isBatched(execution.approval) && !isReadable(execution);
}

/** Waits grow with a payment's age or its attempts. `jitter` lies in [0, 1). */
function waitAfter(execution: PaymentExecution, result: CallResult, jitter: number): Next {
  const { state, status } = execution;
  // The pause of the agent or the account that is at fault sets the pace of these.
  const isBlameless =
    result.kind === 'absent' || (result.kind === 'refused' && !isOwnRefusal(execution, result));
  if (isBlameless && result.attempt !== undefined) return { kind: 'wait', delayMs: 0 };
  let delayMs = within(LONGEST_PENDING_WAIT_MS, ageOf(execution) / 4);
  if (status === 'awaiting_payer') delayMs = within(LONGEST_PAYER_WAIT_MS, ageOf(execution) / 10);
  const hasFailed = result.attempt !== undefined && ['unknown', 'deferred', 'refused'].includes(result.kind);
  if (hasFailed) delayMs = within(LONGEST_RETRY_WAIT_MS, SHORTEST_WAIT_MS * 2 ** (state.attempts - 1));
  const askedMs = result.kind === 'deferred' ? Math.min(result.retryAfterMs ?? 0, LONGEST_RETRY_WAIT_MS) : 0;
  delayMs = Math.max(askedMs, delayMs * (0.75 + jitter / 2));
  // A payment that is certainly unsent gives its budget back at the deadline, not a long wait later.
  if (status === 'approved')
    delayMs = Math.min(
      delayMs,
      Math.max(0, deadlineOf(execution, execution.rail.firstOperation) + 1 - execution.now),
    );
  return { kind: 'wait', delayMs: Math.ceil(delayMs) };
}

/** For an order that has been read and shows no capture. Undefined means waiting on. */
function planOrder(
  execution: PaymentExecution,
  result: CallResult,
  conditions: Conditions,
): Next | undefined {
  if (result.kind === 'uncaptured_order' && result.order.status === 'APPROVED')
    return attempt(execution, 'capture', conditions);
  const isGone = result.kind === 'refused' && (result.status === 404 || result.code === 'ORDER_EXPIRED');
  if (isInDoubt(execution.state)) {
    if (!isGone) return undefined;
    execution.halt(
      `PayPal no longer shows order ${execution.ids.orderId}, and a capture may have been sent.`,
    );
    return STOP;
  }
  // Only we can capture it, so an order that we never captured has moved nothing.
  const isOver = isGone || execution.now > deadlineOf(execution, 'capture');
  return isOver ? expire(execution, 'The payer did not approve the order in time.') : undefined;
}

/** What the holder of a payment does once its result has been applied. */
export function planAfter(
  execution: PaymentExecution,
  result: CallResult,
  conditions: Conditions,
  jitter: number,
): Next {
  if (isFinal(execution.status)) {
    const isUndecided =
      result.kind === 'movement'
        ? result.movement.state === 'pending'
        : ['accepted', 'unknown', 'deferred'].includes(result.kind);
    return isWatched(execution) && isUndecided ? waitAfter(execution, result, jitter) : STOP;
  }
  if (execution.state.escalation?.isHalted) return STOP;
  const { ending } = execution.directive;
  if (ending && endUnsent(execution, ending)) return STOP;
  const wasRead = result.attempt === undefined;
  if (wasRead && execution.status === 'pending' && result.kind === 'refused')
    execution.escalate(`It can no longer be read. ${result.detail}`);
  const next =
    wasRead && execution.status !== 'pending' && execution.ids.orderId !== undefined
      ? planOrder(execution, result, conditions)
      : undefined;
  return next ?? waitAfter(execution, result, jitter);
}
