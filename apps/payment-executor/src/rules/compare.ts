import { isSameAmount } from '#money';
import { isEmail, type Particulars } from '#paypal-client';
import { railOf } from '../rails/index.js';
import type { Approval } from './execution-state.js';

/** How a resource differs from what was approved, as the end of a sentence. What PayPal left out is not a difference. */
export function differenceOf(
  { paymentId, terms }: Approval,
  seen: Particulars & { refundedCaptureId?: string },
): string | undefined {
  const { money, references, refundedCaptureId } = seen;
  if (references.length > 0 && !references.includes(paymentId)) return 'carries another reference';
  if (money && (money.currency !== terms.currency || !isSameAmount(money.amount, terms.amount))) {
    return `is for ${money.amount} ${money.currency}, not the approved ${terms.amount} ${terms.currency}`;
  }
  if (refundedCaptureId !== undefined && refundedCaptureId !== terms.captureId) {
    return `refunds capture ${refundedCaptureId}, not the approved ${terms.captureId}`;
  }
  if (!railOf({ terms }).paysAccount) return undefined;
  const { account = '' } = terms;
  // An address cannot be compared with an account id.
  const payee = seen.payee.find((name) => isEmail(name) === isEmail(account));
  return payee === undefined || payee.toLowerCase() === account.toLowerCase()
    ? undefined
    : `goes to ${payee}, not the approved ${account}`;
}
