import type { Money, Rail } from '#contracts';
import type { Movement, Order } from '#paypal-client';
import { differenceOf } from './compare.js';
import { isFinal, isFreed, isInDoubt } from './progress.js';
import type { Report } from './steps.js';
import type { Turn } from './turn.js';

const FEE_FIELDS = { payout: 'fee', order: 'payeeFee', refund: 'returnedFee' } as const satisfies Record<
  Rail,
  string
>;

function recordMovement(turn: Turn, { state, status, ids, fee, money, at }: Movement): void {
  // Nothing counts as paid before its amount has been seen.
  const outcome = state === 'paid' && money === undefined ? 'pending' : state;
  const isCharged = fee !== undefined && !isFreed(outcome);
  const fees: Record<string, Money> = isCharged ? { [FEE_FIELDS[turn.approval.terms.rail]]: fee } : {};
  const detail = outcome === 'paid' ? undefined : `PayPal shows it as ${status}.`;
  turn.record({ status: outcome, paypalIds: ids, detail, ...fees }, outcome === 'paid' ? at : undefined);
}

function hearMovement(turn: Turn, movement: Movement, isAdopted: boolean): void {
  const isUnmarked = isAdopted && movement.references.length === 0;
  const difference = isUnmarked ? 'carries no reference' : differenceOf(turn.approval, movement);
  if (isFinal(turn.status)) {
    // Money that proves to have moved overrules whatever freed its reservation.
    if (isFreed(turn.status) && movement.state === 'paid' && movement.money && !difference)
      recordMovement(turn, movement);
    return;
  }
  if (!difference) return recordMovement(turn, movement);
  const { payoutItemId, captureId, refundId } = movement.ids;
  const reason = `PayPal's ${payoutItemId ?? captureId ?? refundId} (${movement.status}) ${difference}.`;
  // Taking the ids of a stranger's transfer would make it look decided.
  turn.halt(reason, isAdopted ? undefined : movement.ids);
}

function hearUncapturedOrder(turn: Turn, order: Order): void {
  const { call, openAttempts } = turn.progress;
  const isCaptureOpen = call?.operation === 'capture' && openAttempts.length > 0;
  if (isFinal(turn.status) || turn.status === 'pending') return;
  if (order.status === 'COMPLETED')
    return turn.halt(`Order ${order.id} is completed, but shows no capture.`, order.ids);
  const difference = differenceOf(turn.approval, order);
  const obstacle = difference ?? (order.status === 'VOIDED' ? 'was voided' : undefined);
  if (obstacle && isCaptureOpen)
    return turn.halt(`Order ${order.id} ${obstacle}, and a capture was never answered.`);
  if (obstacle)
    return turn.record({
      status: 'failed',
      paypalIds: order.ids,
      detail: `Order ${order.id} ${obstacle}, so it was not captured.`,
    });
  if (isCaptureOpen) return;
  turn.record({ status: 'awaiting_payer', paypalIds: order.ids, approvalUrl: order.approvalUrl });
}

function closeAttempt(turn: Turn, attempt: number, detail: string, isTemporary: boolean): void {
  turn.add({
    type: 'outlay.payment.attempt-refused.v1',
    data: { ...turn.subject, attempt, isTemporary, detail },
  });
}

function hearRefusal(turn: Turn, attempt: number, code: string, detail: string): void {
  if (code === 'ORDER_NOT_APPROVED') return closeAttempt(turn, attempt, detail, true);
  const others = turn.progress.openAttempts.filter((open) => open !== attempt);
  if (!isInDoubt({ ...turn.progress, openAttempts: others })) {
    const hasLapsed = code === 'ORDER_EXPIRED' && turn.status !== 'unknown';
    return turn.record({ status: hasLapsed ? 'expired' : 'failed', detail });
  }
  closeAttempt(turn, attempt, detail, false);
  turn.record({ status: 'unknown', detail });
  turn.escalate(`A repeat was refused, which does not show what became of an earlier attempt. ${detail}`);
}

/**
 * Records what a report shows. It holds for a report of any age, such as one from a replica that was paused: no status
 * moves backwards, and only the attempt that was answered is closed.
 */
export function hear(turn: Turn, report: Report): void {
  if (report.kind === 'movement') return hearMovement(turn, report.movement, report.isAdopted ?? false);
  if (report.kind === 'uncaptured_order') return hearUncapturedOrder(turn, report.order);
  if (isFinal(turn.status)) {
    // The ids let a payment that a person freed be followed to its real end.
    if (report.kind === 'accepted' && turn.progress.outcome?.resolution)
      turn.record({ ...turn.progress.outcome, paypalIds: report.ids });
    return;
  }
  if (report.kind === 'unexplained') return turn.halt(report.detail);
  const { attempt } = report;
  if (attempt === undefined || !turn.progress.openAttempts.includes(attempt)) return;
  switch (report.kind) {
    case 'accepted':
      return turn.record({ status: 'pending', paypalIds: report.ids, detail: 'PayPal has accepted it.' });
    case 'unknown':
      return turn.record({ status: 'unknown', detail: report.detail });
    case 'deferred':
      return closeAttempt(turn, attempt, report.detail, true);
    case 'refused':
      return hearRefusal(turn, attempt, report.code, report.detail);
  }
}
