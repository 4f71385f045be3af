import { centsRoundedUp } from '#money';
import type { PaymentRecord, SourcedObservation } from './records.js';

interface Records {
  readonly payments: readonly PaymentRecord[];
  readonly observations: readonly SourcedObservation[];
}

const isBookedDebit = ({ source, kind, amount }: SourcedObservation): boolean =>
  source !== 'webhook' && (kind === 'payment' || kind === 'unknown') && amount.startsWith('-');

/** Where the executor has only the id of the return, the books still show which debit came back. */
function undoneIds(
  { id, outcome, transferId, amount, currency }: PaymentRecord,
  observations: readonly SourcedObservation[],
): string[] {
  if (outcome !== 'returned') return [];
  return observations.flatMap((seen) => {
    if (seen.currency !== currency || centsRoundedUp(seen.amount.replace('-', '')) !== centsRoundedUp(amount))
      return [];
    if (seen.kind === 'reversal' && seen.transactionId === transferId) return seen.relatedId ?? [];
    const cameBack = seen.source === 'search' && seen.state === 'reversed' && isBookedDebit(seen);
    return cameBack && seen.paymentId === id ? seen.transactionId : [];
  });
}

/**
 * A payout that is cancelled or returned may show a new transaction id from then on. This puts the payment and its webhooks
 * under the id of its debit. Rows of the books keep their ids, so two debits there remain two.
 */
export function underOneId({ payments, observations }: Records): Records {
  const renamed = new Map<string, string>();
  const checked = payments.map((payment) => {
    const { itemId, transferId, otherIds = [], isResolved } = payment;
    if (itemId === null || transferId === null || isResolved) return payment;
    const told = [...new Set([...otherIds, transferId])];
    const ids = [...told, ...undoneIds(payment, observations)];
    if (ids.every((id) => id === transferId)) return payment;
    const isBooked = (id: string): boolean =>
      observations.some((seen) => seen.transactionId === id && isBookedDebit(seen));
    const debitId = [transferId, ...ids].find(isBooked) ?? told[0] ?? transferId;
    for (const id of told) renamed.set(id, debitId);
    return { ...payment, transferId: debitId };
  });
  return {
    payments: checked,
    observations: observations.map((seen) => {
      const id = seen.source === 'webhook' && seen.kind === 'payment' && renamed.get(seen.transactionId);
      return id ? { ...seen, transactionId: id } : seen;
    }),
  };
}
