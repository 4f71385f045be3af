import { isOfEarlierRelease, timeOfId } from '#contracts';
import type { PaymentExecution } from './payment-execution.js';

/** What is known of the database's past, by its own clock. */
export interface Restores {
  readonly recoveredAt?: number | undefined;
  /** Attempts made before this may be missing from the events. */
  readonly eventsLostAt?: number | undefined;
  /** When PayPal last showed a payment of this deployment that the database lacked. */
  readonly haltedAt?: number | undefined;
  readonly upgradedAt?: number | undefined;
}

export const lastRestoreOf = ({ recoveredAt = 0, eventsLostAt = 0, haltedAt = 0 }: Restores): number =>
  Math.max(recoveredAt, eventsLostAt, haltedAt);

/** Earlier releases stamped an approval by a replica's clock, which may have been fast. */
function approvedBy({ approval }: PaymentExecution, { upgradedAt = Infinity }: Restores): number {
  const approvedAt = Date.parse(approval.terms.approvedAt);
  return isOfEarlierRelease(approval.paymentId) ? Math.min(approvedAt, upgradedAt) : approvedAt;
}

export function presumeSentIfRestored(execution: PaymentExecution, restores: Restores): void {
  const restoredAt = lastRestoreOf(restores);
  if (restoredAt <= (execution.state.recoveredAt ?? approvedBy(execution, restores) - 1)) return;
  execution.add({
    type: 'payment.attempt-presumed',
    data: { ...execution.subject, recoveredAt: new Date(restoredAt).toISOString() },
  });
  execution.record({
    status: 'unknown',
    detail: "The executor's database was restored after this approval.",
  });
}

/**
 * Whether a payout may be in a batch that nothing would show. The batch numbers show a lost batch, but not those of earlier
 * releases, nor any from before a halt. A hold can have been approved before, in the history that was lost.
 */
export function mayBeInLostBatch(execution: PaymentExecution, restores: Restores): boolean {
  const { approval, state } = execution;
  const { eventsLostAt = 0, haltedAt = 0 } = restores;
  const approvedAt = approvedBy(execution, restores);
  const hasOwnKey =
    isOfEarlierRelease(approval.paymentId) &&
    (approval.wasHeld || state.call?.request.requestId === approval.paymentId);
  if (hasOwnKey) return false;
  if (isOfEarlierRelease(approval.paymentId) && approvedAt <= eventsLostAt) return true;
  return Math.min(approvedAt, timeOfId(approval.paymentId)) <= haltedAt;
}
