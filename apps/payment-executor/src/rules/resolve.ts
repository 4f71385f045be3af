import type { Actor, PayPalIds, Rail, Resolution } from '#contracts';
import { isFreed } from './progress.js';
import type { Turn } from './turn.js';

const ID_FIELDS = {
  payout: 'transactionId',
  order: 'captureId',
  refund: 'refundId',
} as const satisfies Record<Rail, keyof PayPalIds>;

/**
 * Records a person's word, or answers why it cannot stand. The outcome is also the fence: no attempt is ever started on
 * a payment whose status is final, even if its approval arrives only later.
 */
export function resolve(
  turn: Turn,
  { outcome, reference, reason }: Resolution,
  by: Actor,
): string | undefined {
  const { status } = turn;
  if (status === outcome) return undefined;
  if (status === 'paid') return 'The payment is paid. A later refund or reversal gives no budget back.';
  if (isFreed(status) && outcome !== 'paid')
    return `The payment is already ${status}, and its budget is free.`;
  const field = ID_FIELDS[turn.approval.terms.rail];
  const known = turn.ids[field];
  const isNew = reference !== undefined && !Object.values(turn.ids).includes(reference);
  if (isNew && known !== undefined)
    return `PayPal gave this payment the id ${known}. Send that as the reference, or none.`;
  turn.record({
    status: outcome,
    paypalIds: isNew ? { [field]: reference } : undefined,
    fee: outcome === 'paid' ? turn.progress.outcome?.fee : undefined,
    detail: `Resolved by ${by.name}: ${reason}`,
    resolution: { by, reason },
  });
  return undefined;
}
