import { isOfEarlierRelease } from '#contracts';
import type { PayPalRequest } from '#paypal-client';
import { startAttempt } from './attempt.js';
import { agentScope, balanceScope, centsOf, type Pauses } from './pauses.js';
import type { PaymentExecution } from './payment-execution.js';
import type { Conditions, Next } from './steps.js';

export interface ReadyPayout {
  readonly execution: PaymentExecution;
  readonly request: PayPalRequest;
}

export interface PayoutCall {
  /** Absent for a batch that takes the next number. */
  readonly key?: string | undefined;
  readonly members: ReadyPayout[];
}

/**
 * A payout keeps the key of an attempt that may have acted. Earlier releases sent a lone or held payout under its own id,
 * which it keeps for good, and which is the only key to try where a restore has left no attempt on record.
 */
export function boundKeyOf({ state, approval }: PaymentExecution): string | undefined {
  const key = state.call?.request.requestId;
  if (state.openAttempts.length > 0) return key;
  if (!isOfEarlierRelease(approval.paymentId)) return undefined;
  if (approval.wasHeld || key === approval.paymentId) return approval.paymentId;
  return state.isPresumedSent ? (key ?? approval.paymentId) : undefined;
}

/** Whether it may be the cause of a refusal or of repeated errors, and so must not share a call with other agents. */
const isSuspect = ({ state, approval }: PaymentExecution, pauses: Pauses): boolean =>
  state.maxItems !== undefined || state.openAttempts.length > 1 || pauses.has(agentScope(approval));

/** Where the balance was too low, the smallest go first, and together for at most half of the sum that was refused. */
function withinBalances(ready: readonly ReadyPayout[], pauses: Pauses): ReadyPayout[] {
  const cents = ({ execution }: ReadyPayout): bigint => centsOf(execution.approval);
  const sums = new Map<string, bigint>();
  const tooMuch = new Set<ReadyPayout>();
  for (const payout of ready.toSorted((a, b) => Number(cents(a) - cents(b)))) {
    const scope = balanceScope(payout.execution.approval);
    const ceiling = pauses.get(scope)?.ceiling;
    if (ceiling === undefined) continue;
    const sum = (sums.get(scope) ?? 0n) + cents(payout);
    if (sums.has(scope) && 2n * sum > BigInt(ceiling)) tooMuch.add(payout);
    sums.set(scope, sum);
  }
  return ready.filter((payout) => !tooMuch.has(payout));
}

/** Sorts payouts into calls, in the order of each call's first member. PayPal takes one currency in a batch. */
function groupPayouts(ready: readonly ReadyPayout[], { batchItems, pauses }: Conditions): PayoutCall[] {
  const calls: PayoutCall[] = [];
  const open = new Map<string, PayoutCall>();
  for (const payout of ready) {
    const { approval, state } = payout.execution;
    const key = boundKeyOf(payout.execution);
    const maxItems = Math.min(batchItems, state.maxItems ?? Infinity);
    const apart = isSuspect(payout.execution, pauses) ? agentScope(approval) : '';
    const kind = [key, approval.terms.currency, maxItems, apart].join(' ');
    const call = open.get(kind) ?? { key, members: [] };
    if (call.members.push(payout) === 1) calls.push(call);
    if (call.members.length === maxItems) open.delete(kind);
    else open.set(kind, call);
  }
  return calls;
}

/** The one call to make now. Each waiting agent has the same chance that it holds its oldest payout. `draw` lies in [0, 1). */
export function nextPayoutCall(
  ready: readonly ReadyPayout[],
  conditions: Conditions,
  draw: number,
): PayoutCall | undefined {
  const firstCalls = new Map<string | undefined, PayoutCall>();
  for (const call of groupPayouts(withinBalances(ready, conditions.pauses), conditions))
    for (const { execution } of call.members)
      if (!firstCalls.has(execution.approval.agent)) firstCalls.set(execution.approval.agent, call);
  return [...firstCalls.values()][Math.floor(draw * firstCalls.size)];
}

/**
 * Each member's attempt holds the batch's key and its own item. PayPal acts on one request under a key, so whichever
 * members a repeat holds, none is paid twice.
 */
export function startPayouts(
  { key, members }: PayoutCall,
  nextBatchId: string,
  conditions: Conditions,
): [PaymentExecution, Next][] {
  const batchId = key ?? nextBatchId;
  return members.map(({ execution, request }) => {
    const { merge, firstOperation } = execution.rail;
    const own = merge && request.requestId !== batchId ? merge(batchId, [request]) : request;
    return [execution, startAttempt(execution, firstOperation, own, conditions)];
  });
}
