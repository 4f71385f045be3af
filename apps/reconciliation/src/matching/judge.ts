import { BUDGET_USE } from '#contracts';
import { gapsIn, SECOND_MS, wholeSecond, type Span } from '../spans.js';
import { transfersIn, type Registered, type Seen, type Suspicion, type Transfer } from './records.js';
import {
  aboutPayment,
  differences,
  outOfRegister,
  paidThoughRefused,
  paidTwice,
  undoings,
  unknownDebit,
} from './suspicions.js';

/** Payments and sightings, closed under every link between them. */
export interface Dossier {
  readonly payments: readonly Registered[];
  readonly sightings: readonly Seen[];
  /** Any approved payments, linked or not, for which PayPal has not given the executor an id yet. */
  readonly inFlight: readonly Registered[];
  readonly covered: readonly Span[];
  readonly now: number;
  readonly stuckAfterMs: number;
}

export interface Judgement {
  readonly suspicions: Suspicion[];
  readonly matches: Map<string, Transfer>;
  /** Transfers that cannot be judged until more of our own events have come. */
  readonly undecided: Transfer[];
}

/** A decision can still be in an outbox when its webhook comes. */
const DECISION_GRACE_MS = 15 * SECOND_MS;
const CLOCK_SKEW_MS = 5 * SECOND_MS;
const BACKDATING_MS = 60 * SECOND_MS;

const isDebit = ({ kind, cents }: Transfer): boolean =>
  cents < 0n && (kind === 'payment' || kind === 'unknown');
const idsOf = ({ transferId, itemId }: Registered): string[] =>
  [transferId, itemId].filter((id) => id !== null);

function isUnsettled({ decision, outcome }: Registered): boolean {
  return decision === 'approved' && BUDGET_USE[outcome ?? 'approved'] === 'reserved';
}

function isStuck(payment: Registered, { now, stuckAfterMs }: Dossier): boolean {
  return isUnsettled(payment) && (payment.isEscalated || now - payment.decidedAt >= stuckAfterMs);
}

/** Whether the executor is about to say which transfer is this payment's. */
function awaitsId(payment: Registered, dossier: Dossier): boolean {
  return isUnsettled(payment) && payment.transferId === null && !isStuck(payment, dossier);
}

/** Files each transfer under its payment: by PayPal's id first, and only then by the reference that it carries. */
class Files {
  private readonly byId = new Map<string, Registered>();
  private readonly filed = new Map<Registered, Transfer[]>();
  readonly strangers: Transfer[] = [];

  constructor(payments: readonly Registered[], transfers: readonly Transfer[]) {
    for (const payment of payments)
      for (const id of [payment.id, ...idsOf(payment)]) this.byId.set(id, payment);
    // A reversal can name a transfer that is itself known only by its reference, so those are filed first.
    for (const transfer of transfers.toSorted((a, b) => Number(isDebit(b)) - Number(isDebit(a)))) {
      const owner = this.ownerOf(transfer);
      if (owner && isDebit(transfer)) this.byId.set(transfer.transactionId, owner);
      if (owner) this.filed.set(owner, [...this.of(owner), transfer]);
      else this.strangers.push(transfer);
    }
  }

  of(payment: Registered): Transfer[] {
    return this.filed.get(payment) ?? [];
  }

  private ownerOf(transfer: Transfer): Registered | undefined {
    const { transactionId, paymentId, relatedId } = transfer;
    const original = this.byId.get(relatedId ?? '');
    if (!isDebit(transfer)) return original ?? this.byId.get(transactionId) ?? this.byId.get(paymentId ?? '');
    const owner =
      this.byId.get(transactionId) ??
      this.byId.get(paymentId ?? '') ??
      (original && isRefundToUs(original, transfer) ? original : undefined);
    return owner && !isBackdated(owner, transfer) ? owner : undefined;
  }
}

/** A person who settles a payment by hand can name any transaction, even one that was made before the decision. */
function isBackdated({ isResolved, decision, decidedAt }: Registered, { at }: Transfer): boolean {
  return isResolved && decision !== null && at < decidedAt - BACKDATING_MS;
}

/** A webhook calls any refund of our app's captures a refund, even one that the payee of our order gives. */
function isRefundToUs(payment: Registered, { isInBooks, relatedId }: Transfer): boolean {
  return payment.rail === 'order' && !isInBooks && relatedId !== null && relatedId === payment.transferId;
}

/** The one transfer that an approval explains. The payer's side of an order has an id that the executor never sees. */
function chooseMatch(payment: Registered, debits: readonly Transfer[]): Transfer | undefined {
  const isOwn = ({ transactionId }: Transfer): boolean => idsOf(payment).includes(transactionId);
  const isAlike = (transfer: Transfer): boolean => differences(payment, transfer).length === 0;
  const own = debits.filter(isOwn);
  if (own.length > 0) return own.find(isAlike) ?? own[0];
  if (payment.transferId !== null && payment.rail !== 'order' && !payment.isResolved) return undefined;
  const distance = ({ at }: Transfer): number => Math.abs(at - (payment.paidAt ?? payment.decidedAt));
  return debits.filter(isAlike).sort((a, b) => distance(a) - distance(b))[0];
}

/** Whether money is still out under a payment that was freed. A part refund or a dispute does not bring it back. */
function isStillOut(payment: Registered, match: Transfer, undone: readonly Transfer[]): boolean {
  // The executor can hear of a failure before the books do, but only of a transfer that it made.
  if (match.state === 'pending')
    return payment.rail !== 'order' && !idsOf(payment).includes(match.transactionId);
  const size = ({ cents }: Transfer): bigint => (cents < 0n ? -cents : cents);
  const reversals = undone.filter(({ kind, state }) => kind !== 'dispute' && state !== 'failed');
  if (reversals.length === 0) return match.state === 'done';
  // Webhooks and the books tell of one reversal under different ids.
  const returned = (isInBooks: boolean): bigint =>
    reversals.reduce((sum, each) => (each.isInBooks === isInBooks ? sum + size(each) : sum), 0n);
  return returned(true) < size(match) && returned(false) < size(match);
}

function isAbsent(payment: Registered, match: Transfer | undefined, { covered }: Dossier): boolean {
  const { paidAt, decidedAt, rail } = payment;
  if (paidAt === null || rail === 'order' || match?.isInBooks) return false;
  // PayPal dates its row somewhere between the approval and the payment.
  const span = { from: wholeSecond(Math.min(decidedAt, paidAt)), to: paidAt + 1 };
  return gapsIn(span, covered).length === 0;
}

function judgeStanding(payment: Registered, match: Transfer | undefined, dossier: Dossier): Suspicion[] {
  const { id, outcome } = payment;
  if (isStuck(payment, dossier))
    return [aboutPayment(payment, 'stuck', `${id} is still ${outcome ?? 'approved'}. Look it up at PayPal.`)];
  if (!isAbsent(payment, match, dossier)) return [];
  return [
    aboutPayment(
      payment,
      'absent_at_paypal',
      `${id} is recorded as paid, but PayPal's books for that time lack it.`,
    ),
  ];
}

function judgeApproved(
  payment: Registered,
  filed: readonly Transfer[],
  dossier: Dossier,
  result: Judgement,
): void {
  const { suspicions } = result;
  const isUndoing = (transfer: Transfer): boolean =>
    ['reversal', 'dispute'].includes(transfer.kind) || isRefundToUs(payment, transfer);
  const undone = filed.filter(isUndoing);
  const debits = filed.filter(
    (transfer) => isDebit(transfer) && transfer.state !== 'failed' && !isUndoing(transfer),
  );
  const debit = chooseMatch(payment, debits);
  const capture = filed.find(
    ({ kind, transactionId }) => kind === 'capture' && transactionId === payment.transferId,
  );
  const match = debit ?? (capture?.state === 'failed' ? undefined : capture);
  if (match) result.matches.set(payment.id, match);
  if (match) suspicions.push(...differences(payment, match));
  const isFreed = payment.outcome === 'failed' || payment.outcome === 'expired';
  if (match && isFreed && isStillOut(payment, match, undone))
    suspicions.push(paidThoughRefused(payment, match));
  if (payment.outcome === 'paid') suspicions.push(...undoings(payment, match, undone));
  for (const extra of debits.filter((transfer) => transfer !== debit)) {
    const unlike = differences(payment, extra);
    if (awaitsId(payment, dossier)) result.undecided.push(extra);
    else if (unlike.length > 0) suspicions.push(outOfRegister(extra), ...(debit ? [] : unlike));
    else suspicions.push(outOfRegister(extra), (isFreed ? paidThoughRefused : paidTwice)(payment, extra));
  }
  suspicions.push(...judgeStanding(payment, debit, dossier));
}

function judgeUnapproved(payment: Registered, filed: readonly Transfer[], result: Judgement): void {
  for (const debit of filed.filter((transfer) => isDebit(transfer) && transfer.state !== 'failed')) {
    // An outcome shows that the approval is on its way.
    if (payment.outcome !== null || payment.decision === null) result.undecided.push(debit);
    else result.suspicions.push(outOfRegister(debit), paidThoughRefused(payment, debit));
  }
}

/** A monthly statement carries no reference, so its row for a payment in flight looks like anyone's. */
function mayBeOurs(transfer: Transfer, dossier: Dossier): boolean {
  if (transfer.paymentId !== null) return Math.abs(dossier.now - transfer.at) < DECISION_GRACE_MS;
  return (
    transfer.isInBooks &&
    dossier.inFlight.some(
      (payment) =>
        payment.decidedAt <= transfer.at + CLOCK_SKEW_MS &&
        awaitsId(payment, dossier) &&
        differences(payment, transfer).length === 0,
    )
  );
}

/** Everything that the records show now. The result does not depend on the order in which they came. */
export function judge(dossier: Dossier): Judgement {
  const result: Judgement = { suspicions: [], matches: new Map(), undecided: [] };
  const files = new Files(dossier.payments, transfersIn(dossier.sightings));
  for (const payment of dossier.payments) {
    if (payment.decision === 'approved') judgeApproved(payment, files.of(payment), dossier, result);
    else judgeUnapproved(payment, files.of(payment), result);
  }
  for (const transfer of files.strangers.filter((each) => isDebit(each) && each.state !== 'failed')) {
    if (mayBeOurs(transfer, dossier)) result.undecided.push(transfer);
    else
      result.suspicions.push(transfer.kind === 'unknown' ? unknownDebit(transfer) : outOfRegister(transfer));
  }
  return result;
}
