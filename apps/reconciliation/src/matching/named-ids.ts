import { aboutPayment } from './candidate-findings.js';
import type { CandidateFinding, PaymentRecord, Transfer } from './records.js';

export const idsOf = ({ transferId, itemId }: PaymentRecord): string[] =>
  [transferId, itemId].filter((id) => id !== null);

/** Whose each PayPal id is: the executor's word first, then the transfer's own reference, then the first decision. */
function ownersOf(payments: readonly PaymentRecord[], transfers: readonly Transfer[]): Map<string, string> {
  const claims = (claimants: readonly PaymentRecord[]): [string, string][] =>
    claimants.flatMap((payment) => idsOf(payment).map((id): [string, string] => [id, payment.id]));
  const byHand = payments
    .filter(({ isResolved }) => isResolved)
    .sort((a, b) => b.decidedAt - a.decidedAt || b.id.localeCompare(a.id));
  return new Map([
    ...claims(byHand),
    ...transfers.flatMap(({ transactionId, paymentId }): [string, string][] =>
      paymentId ? [[transactionId, paymentId]] : [],
    ),
    ...claims(payments.filter(({ isResolved }) => !isResolved)),
  ]);
}

/** A person who settles a payment can give it another payment's id. That is a finding, and the id does not count. */
export function withoutMisnamedIds(
  payments: readonly PaymentRecord[],
  transfers: readonly Transfer[],
): { payments: PaymentRecord[]; misnamed: Map<string, CandidateFinding> } {
  const misnamed = new Map<string, CandidateFinding>();
  if (!payments.some(({ isResolved }) => isResolved)) return { payments: [...payments], misnamed };
  const owners = ownersOf(payments, transfers);
  const checked = payments.map((payment) => {
    const { id, transferId, isResolved, decision } = payment;
    const owner = owners.get(transferId ?? '') ?? id;
    if (!isResolved || owner === id) return payment;
    const message = `${id} was settled by hand under ${transferId}, which belongs to ${owner}. Resolve it again with its own id.`;
    if (decision === 'approved')
      misnamed.set(id, { ...aboutPayment(payment, 'absent_at_paypal', message), variant: `${transferId}` });
    return { ...payment, transferId: null };
  });
  return { payments: checked, misnamed };
}
