import type { Refusal } from '../rails/call-result.js';
import { isBatched } from '../rails/index.js';
import { isInDoubt } from './execution-state.js';
import { accountTroubleIn } from './pauses.js';
import type { PaymentExecution } from './payment-execution.js';

export function closeAttempt(
  execution: PaymentExecution,
  attempt: number,
  refusal: { detail: string; isTemporary: boolean; maxItems?: number | undefined },
): void {
  execution.add({ type: 'payment.attempt-refused', data: { ...execution.subject, attempt, ...refusal } });
}

/** Whether PayPal refused this very payment, and not the account, or a batch that it happened to be in. */
export function isOwnRefusal({ approval }: PaymentExecution, refusal: Refusal): boolean {
  const { items = 1, named = [] } = refusal;
  return !accountTroubleIn(approval, refusal) && (items === 1 || named.includes(approval.paymentId));
}

/** Where PayPal names no item, each agent's payouts are tried by themselves, and one agent's are halved. */
function maxItemsAfter({ approval }: PaymentExecution, refusal: Refusal): number | undefined {
  const { items = 1, named = [], isMixed } = refusal;
  if (named.length > 0 || accountTroubleIn(approval, refusal)) return undefined;
  return isMixed ? items : Math.ceil(items / 2);
}

export function applyRefusal(execution: PaymentExecution, attempt: number, refusal: Refusal): void {
  const { code, detail } = refusal;
  if (code === 'ORDER_NOT_APPROVED') return closeAttempt(execution, attempt, { detail, isTemporary: true });
  if (!isOwnRefusal(execution, refusal))
    return closeAttempt(execution, attempt, {
      detail,
      isTemporary: true,
      maxItems: maxItemsAfter(execution, refusal),
    });
  const others = execution.state.openAttempts.filter((open) => open !== attempt);
  if (!isInDoubt({ ...execution.state, openAttempts: others })) {
    const hasExpired = code === 'ORDER_EXPIRED' && execution.status !== 'unknown';
    return execution.record({ status: hasExpired ? 'expired' : 'failed', detail });
  }
  const maxItems = isBatched(execution.approval) ? 1 : undefined;
  closeAttempt(execution, attempt, { detail, isTemporary: false, maxItems });
  execution.record({ status: 'unknown', detail });
  execution.escalate(
    `A repeat was refused, which does not show what became of an earlier attempt. ${detail}`,
  );
}
