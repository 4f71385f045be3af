import type { DomainEvent } from '#contracts';
import { exceedsAllowance, type PaymentRow } from '#spending';
import { formatAmount } from '#money';

/** When an outcome is the first to name a fee that the payout's allowance does not cover. */
export function feeExceededEvent(
  before: PaymentRow,
  after: PaymentRow,
): DomainEvent<'payment.fee-exceeded'> | undefined {
  const { id: paymentId, stream: rootId, agent, currency, fee_allowance: reserved } = after;
  const fee = after.outcome?.fee;
  if (reserved === null || !fee) return undefined;
  const cents = BigInt(reserved);
  if (!exceedsAllowance(cents, fee, currency) || exceedsAllowance(cents, before.outcome?.fee, currency))
    return undefined;
  const allowance = { amount: formatAmount(cents, currency), currency };
  return {
    type: 'payment.fee-exceeded',
    data: { paymentId, rootId, agent, allowance, fee, runId: after.run_id ?? undefined },
  };
}
