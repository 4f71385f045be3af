import type { FindingKind } from '#contracts';
import { centsRoundedUp } from '#money';
import { isEmail, sizeOf, type PaymentRecord, type CandidateFinding, type Transfer } from './records.js';

const inWords = (transfer: Transfer): string =>
  `${sizeOf(transfer)} ${transfer.currency} (${transfer.transactionId})`;

export function aboutPayment(payment: PaymentRecord, kind: FindingKind, message: string): CandidateFinding {
  const { id, amount, currency, paidAt, decidedAt, transferId } = payment;
  const reference = transferId ?? undefined;
  return { kind, subject: id, paymentId: id, reference, at: paidAt ?? decidedAt, amount, currency, message };
}

export function aboutTransfer(
  transfer: Transfer,
  kind: FindingKind,
  message: string,
  payment?: PaymentRecord,
): CandidateFinding {
  const { transactionId: reference, at, currency, cents } = transfer;
  const variant = `${reference} ${cents} ${currency}`;
  const subject = payment?.id ?? reference;
  return {
    kind,
    subject,
    variant,
    paymentId: payment?.id,
    reference,
    at,
    amount: sizeOf(transfer),
    currency,
    message,
  };
}

export function outOfRegister(transfer: Transfer): CandidateFinding {
  const copied = transfer.paymentId
    ? ` It carries the reference ${transfer.paymentId}, which does not explain it.`
    : '';
  return aboutTransfer(
    transfer,
    'out_of_register',
    `${inWords(transfer)} left the account without a decision.${copied}`,
  );
}

export function unknownDebit(transfer: Transfer): CandidateFinding {
  return aboutTransfer(
    transfer,
    'unknown_debit',
    `A debit of ${inWords(transfer)} is of an unknown kind. Review it.`,
  );
}

export function withdrawal(transfer: Transfer): CandidateFinding {
  return aboutTransfer(
    transfer,
    'withdrawal',
    `${inWords(transfer)} was withdrawn. Check that it reached an account of ours.`,
  );
}

export function paidTwice(payment: PaymentRecord, transfer: Transfer): CandidateFinding {
  return aboutTransfer(
    transfer,
    'paid_twice',
    `${payment.id} was paid again: ${inWords(transfer)}.`,
    payment,
  );
}

export function paidThoughRefused(payment: PaymentRecord, transfer: Transfer): CandidateFinding {
  const remedy =
    payment.decision === 'approved'
      ? ` To book it as spent, resolve it as paid with the reference ${transfer.transactionId}.`
      : '';
  const message = `${payment.id} is ${payment.outcome ?? payment.decision}, but PayPal shows ${inWords(transfer)} paid under it.${remedy}`;
  return aboutTransfer(transfer, 'paid_though_refused', message, payment);
}

/**
 * The executor reads a payout's receiver from PayPal, and halts if it is another. The books may show that receiver's
 * primary address in place of the one that was paid.
 */
function isReceiverConfirmed(payment: PaymentRecord, { transactionId }: Transfer): boolean {
  const { itemId, transferId, outcome, isResolved, isEscalated } = payment;
  if (itemId === null || transferId !== transactionId || isResolved) return false;
  return outcome === 'paid' || outcome === 'returned' || (outcome === 'pending' && !isEscalated);
}

/** What PayPal left out is not a difference, and an address cannot be compared with an account id. */
export function differences(payment: PaymentRecord, transfer: Transfer): CandidateFinding[] {
  const { id, amount, currency, account } = payment;
  const found: CandidateFinding[] = [];
  const differs = (kind: FindingKind, how: string): number =>
    found.push(
      aboutTransfer(transfer, kind, `PayPal shows ${inWords(transfer)} for ${id}, ${how}.`, payment),
    );
  const approved = `which was approved at ${amount} ${currency}`;
  if (transfer.currency !== currency) differs('currency_differs', approved);
  else if (centsRoundedUp(sizeOf(transfer)) !== centsRoundedUp(amount)) differs('amount_differs', approved);
  // A refund goes to whoever paid the capture.
  if (account === null || payment.rail === 'refund' || isReceiverConfirmed(payment, transfer)) return found;
  const comparable = transfer.accounts.filter((name) => isEmail(name) === isEmail(account));
  if (comparable.length > 0 && !comparable.some((name) => name.toLowerCase() === account.toLowerCase()))
    differs('payee_differs', 'paid to another account than the approved one');
  return found;
}

/**
 * The sources tell of one reversal under different ids, so the first is one finding however it was heard of. Each later
 * one in PayPal's books, such as a second part refund, is a finding of its own.
 */
export function undoings(
  payment: PaymentRecord,
  match: Transfer | undefined,
  related: readonly Transfer[],
): CandidateFinding[] {
  const inOrder = related.filter(({ state }) => state !== 'failed').sort((a, b) => a.at - b.at);
  const about = (transfer: Transfer, kind: FindingKind, verb: string): CandidateFinding =>
    aboutTransfer(transfer, kind, `${payment.id} was ${verb}: ${inWords(transfer)}.`, payment);
  const reversed = (transfer: Transfer): CandidateFinding =>
    about(transfer, 'reversed', 'reversed or refunded');
  const reversals = inOrder.filter(({ kind }) => kind !== 'dispute');
  const [booked, ...later] = reversals.filter(({ isInBooks, cents }) => isInBooks && cents > 0n);
  const first = booked ?? reversals[0] ?? (match?.state === 'reversed' ? match : undefined);
  return [
    ...(first ? [{ ...reversed(first), variant: '' }] : []),
    ...later.map(reversed),
    ...inOrder
      .filter(({ kind }) => kind === 'dispute')
      .map((dispute) => about(dispute, 'disputed', 'disputed')),
  ];
}
