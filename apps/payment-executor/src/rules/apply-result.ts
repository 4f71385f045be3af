import { isFinal, isFreed, type Money } from '#contracts';
import type { Movement, Order } from '#paypal-client';
import type { CallResult } from '../rails/call-result.js';
import { applyRefusal, closeAttempt } from './apply-refusal.js';
import { differenceOf } from './compare.js';
import type { PaymentExecution } from './payment-execution.js';

export const isUnclaimed = ({ status }: Movement): boolean => status.startsWith('UNCLAIMED');

function recordMovement(execution: PaymentExecution, movement: Movement): void {
  const { state, status, ids, fee, money, at } = movement;
  // Nothing counts as paid before its amount has been seen.
  const outcome = state === 'paid' && money === undefined ? 'pending' : state;
  const isCharged = fee !== undefined && !isFreed(outcome);
  const fees: Record<string, Money> = isCharged ? { [execution.rail.feeField]: fee } : {};
  const detail = outcome === 'paid' ? undefined : `PayPal shows it as ${status}.`;
  const isOpenItem = outcome === 'pending' && ids.payoutItemId !== undefined;
  execution.record(
    { status: outcome, paypalIds: ids, detail, ...fees },
    {
      paidAt: outcome === 'paid' ? at : undefined,
      isUnclaimed: isOpenItem ? isUnclaimed(movement) : undefined,
    },
  );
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

function leaveBatch(execution: PaymentExecution, detail: string): void {
  const { call, openAttempts } = execution.state;
  if (!call || openAttempts.length === 0) return;
  execution.add({
    type: 'payment.batch-left',
    data: { ...execution.subject, senderBatchId: call.request.requestId, detail },
  });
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
  if (result.kind === 'denied')
    return execution.record({ status: 'failed', paypalIds: result.ids, detail: result.detail });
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
      return closeAttempt(execution, attempt, { detail: result.detail, isTemporary: true });
    case 'absent':
      return leaveBatch(execution, result.detail);
    case 'refused':
      return applyRefusal(execution, attempt, result);
  }
}
