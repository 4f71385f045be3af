import { isFreed, type Actor, type Resolution } from '#contracts';
import type { PaymentExecution } from './payment-execution.js';

/**
 * Records a person's word, or answers why it cannot stand. The outcome is also the fence: no attempt is ever started on
 * a payment whose status is final, even if its approval arrives only later.
 */
export function resolve(
  execution: PaymentExecution,
  { outcome, reference, reason }: Resolution,
  by: Actor,
): string | undefined {
  const { status } = execution;
  const field = execution.rail.transferIdField;
  const known = execution.ids[field];
  const isNew = reference !== undefined && !Object.values(execution.ids).includes(reference);
  // A person can correct a person's reference, but not the id of a payout that the executor has read.
  const isCorrection =
    isNew &&
    execution.state.outcome?.resolution !== undefined &&
    (known === undefined || execution.ids.payoutItemId === undefined);
  if (status === outcome && !isCorrection) return undefined;
  if (status === 'paid' && outcome !== 'paid')
    return 'The payment is paid. A later refund or reversal gives no budget back.';
  if (isFreed(status) && outcome !== 'paid' && outcome !== status)
    return `The payment is already ${status}, and its budget is free.`;
  if (isNew && known !== undefined && !isCorrection)
    return `PayPal gave this payment the id ${known}. Send that as the reference, or none.`;
  execution.record({
    status: outcome,
    paypalIds: isNew ? { [field]: reference } : undefined,
    fee: outcome === 'paid' ? execution.state.outcome?.fee : undefined,
    detail: `Resolved by ${by.name}: ${reason}`,
    resolution: { by, reason },
  });
  return undefined;
}
