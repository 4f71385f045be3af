import { isFinal, isFreed, type Money } from '#contracts';
import type { Movement, Order } from '#paypal-client';
import type { CallResult } from '../rails/call-result.js';
import { differenceOf } from './compare.js';
import { isInDoubt } from './execution-state.js';

import type { PaymentExecution } from './payment-execution.js';

function recordMovement(execution: PaymentExecution, { state, status, ids, fee, money, at }: Movement): void {
  // Nothing counts as paid before its amount has been seen.
  const outcome = state === 'paid' && money === undefined ? 'pending' : state;
  const isCharged = fee !== undefined && !isFreed(outcome);
  const fees: Record<string, Money> = isCharged ? { [execution.rail.feeField]: fee } : {};
  const detail = outcome === 'paid' ? undefined : `PayPal shows it as ${status}.`;
  execution.record({ status: outcome, paypalIds: ids, detail, ...fees }, outcome === 'paid' ? at : undefined);
}

function applyMovement(execution: PaymentExecution, movement: Movement, isAdopted: boolean): void {
  const isUnmarked = isAdopted && movement.references.length === 0;
  const difference = isUnmarked ? 'carries no reference' : differenceOf(execution.approval, movement);
  if (isFinal(execution.status)) {
    // Money that proves to have moved overrules whatever freed its reservation.
    if (isFreed(execution.status) && movement.state === 'paid' && movement.money && !difference)
      recordMovement(execution, movement);
    return;
  }
  if (!difference) return recordMovement(execution, movement);
  const { payoutItemId, captureId, refundId } = movement.ids;
  const reason = `PayPal's ${payoutItemId ?? captureId ?? refundId} (${movement.status}) ${difference}.`;
  // Taking the ids of a stranger's transfer would make it look decided.
  execution.halt(reason, isAdopted ? undefined : movement.ids);
}

function applyUncapturedOrder(execution: PaymentExecution, order: Order): void {
  const { call, openAttempts } = execution.state;
  const isCaptureOpen = call?.operation === 'capture' && openAttempts.length > 0;
  if (isFinal(execution.status) || execution.status === 'pending') return;
  if (order.status === 'COMPLETED')
    return execution.halt(`Order ${order.id} is completed, but shows no capture.`, order.ids);
  const difference = differenceOf(execution.approval, order);
  const obstacle = difference ?? (order.status === 'VOIDED' ? 'was voided' : undefined);
  if (obstacle && isCaptureOpen)
    return execution.halt(`Order ${order.id} ${obstacle}, and a capture was never answered.`);
  if (obstacle)
    return execution.record({
      status: 'failed',
      paypalIds: order.ids,
      detail: `Order ${order.id} ${obstacle}, so it was not captured.`,
    });
  if (isCaptureOpen) return;
  execution.record({ status: 'awaiting_payer', paypalIds: order.ids, approvalUrl: order.approvalUrl });
}

function closeAttempt(
  execution: PaymentExecution,
  attempt: number,
  detail: string,
  isTemporary: boolean,
): void {
  execution.add({
    type: 'payment.attempt-refused',
    data: { ...execution.subject, attempt, isTemporary, detail },
  });
}

/** The refusal may be of another item, or of the sum. Halving finds out in few calls. */
function leaveBatch(execution: PaymentExecution, senderBatchId: string, items: number, detail: string): void {
  execution.add({
    type: 'payment.batch-left',
    data: { ...execution.subject, senderBatchId, maxItems: Math.ceil(items / 2), detail },
  });
}

function applyRefusal(
  execution: PaymentExecution,
  attempt: number,
  { code, detail, items = 1 }: Extract<CallResult, { kind: 'refused' }>,
): void {
  if (code === 'ORDER_NOT_APPROVED') return closeAttempt(execution, attempt, detail, true);
  const others = execution.state.openAttempts.filter((open) => open !== attempt);
  if (!isInDoubt({ ...execution.state, openAttempts: others })) {
    if (execution.batchId !== undefined && items > 1) {
      closeAttempt(execution, attempt, detail, false);
      return leaveBatch(execution, execution.batchId, items, detail);
    }
    const hasExpired = code === 'ORDER_EXPIRED' && execution.status !== 'unknown';
    return execution.record({ status: hasExpired ? 'expired' : 'failed', detail });
  }
  closeAttempt(execution, attempt, detail, false);
  execution.record({ status: 'unknown', detail });
  execution.escalate(
    `A repeat was refused, which does not show what became of an earlier attempt. ${detail}`,
  );
}

/**
 * Records what a result shows. It holds for a result of any age, such as one from a replica that was paused: no status
 * moves backwards, and only the attempt that was answered is closed.
 */
export function applyResult(execution: PaymentExecution, result: CallResult): void {
  if (result.kind === 'movement') return applyMovement(execution, result.movement, result.isAdopted ?? false);
  if (result.kind === 'uncaptured_order') return applyUncapturedOrder(execution, result.order);
  if (isFinal(execution.status)) {
    // The ids let a payment that a person freed be followed to its real end.
    if (result.kind === 'accepted' && execution.state.outcome?.resolution)
      execution.record({ ...execution.state.outcome, paypalIds: result.ids });
    return;
  }
  if (result.kind === 'unexplained') return execution.halt(result.detail);
  const { attempt } = result;
  if (attempt === undefined || !execution.state.openAttempts.includes(attempt)) return;
  switch (result.kind) {
    case 'accepted':
      return execution.record({
        status: 'pending',
        paypalIds: result.ids,
        detail: 'PayPal has accepted it.',
      });
    case 'unknown':
      return execution.record({ status: 'unknown', detail: result.detail });
    case 'deferred':
      return closeAttempt(execution, attempt, result.detail, true);
    case 'refused':
      return applyRefusal(execution, attempt, result);
  }
}
