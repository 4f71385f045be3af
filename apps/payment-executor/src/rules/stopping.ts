import { isFinal } from '#contracts';
import type { Ending } from './directive.js';
import { isInDoubt } from './execution-state.js';
import type { PaymentExecution } from './payment-execution.js';

/** PayPal has certainly moved no money for it. An order that was never captured is among these. */
export const isUnsent = ({ status, state }: PaymentExecution): boolean =>
  !isFinal(status) && status !== 'pending' && !isInDoubt(state) && !state.escalation?.isHalted;

/** Ends a payment that is certainly unsent, and says whether it did. The outcome is the fence against any later attempt. */
export function endUnsent(execution: PaymentExecution, { message, ...stop }: Ending): boolean {
  if (!isUnsent(execution)) return false;
  execution.record({ status: 'failed', detail: `Stopped before it was sent. ${message}` }, { stop });
  return true;
}
