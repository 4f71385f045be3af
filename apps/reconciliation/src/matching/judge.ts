import { isFinal, isFreed } from '#contracts';
import { gapsIn, SECOND_MS, wholeSecond, type Span } from '../spans.js';
import {
  transfersIn,
  type PaymentRecord,
  type SourcedObservation,
  type CandidateFinding,
  type Transfer,
} from './records.js';
import {
  aboutPayment,
  differences,
  outOfRegister,
  paidThoughRefused,
  paidTwice,
  undoings,
  unknownDebit,
  withdrawal,
} from './candidate-findings.js';
import { idsOf, withoutMisnamedIds } from './named-ids.js';
import { underOneId } from './returned-ids.js';

/** Payments and observations, closed under every link between them. */
export interface MatchInput {
  readonly payments: readonly PaymentRecord[];
  readonly observations: readonly SourcedObservation[];
  /** Any approved payments, linked or not, for which PayPal has not given the executor an id yet. */
  readonly inFlight: readonly PaymentRecord[];
  readonly covered: readonly Span[];
  readonly now: number;
  readonly stuckAfterMs: number;
}

export interface Judgement {
  readonly candidates: CandidateFinding[];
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

function isUnsettled({ decision, outcome }: PaymentRecord): boolean {
  return decision === 'approved' && !isFinal(outcome ?? 'approved');
}

function isStuck(payment: PaymentRecord, { now, stuckAfterMs }: MatchInput): boolean {
  return isUnsettled(payment) && (payment.isEscalated || now - payment.decidedAt >= stuckAfterMs);
}

/** Whether the executor is about to say which transfer is this payment's. */
function awaitsId(payment: PaymentRecord, input: MatchInput): boolean {
  return isUnsettled(payment) && payment.transferId === null && !isStuck(payment, input);
}

/** Files each transfer under its payment: by PayPal's id first, and only then by the reference that it carries. */
class TransferIndex {
  private readonly byId = new Map<string, PaymentRecord>();
  private readonly filed = new Map<PaymentRecord, Transfer[]>();
  readonly unmatched: Transfer[] = [];

  constructor(payments: readonly PaymentRecord[], transfers: readonly Transfer[]) {
    for (const payment of payments)
      for (const id of [payment.id, ...idsOf(payment)]) this.byId.set(id, payment);
    // A reversal can name a transfer that is itself known only by its reference, so those are filed first.
    for (const transfer of transfers.toSorted((a, b) => Number(isDebit(b)) - Number(isDebit(a)))) {
      const owner = this.ownerOf(transfer);
      if (owner && isDebit(transfer)) this.byId.set(transfer.transactionId, owner);
      if (owner) this.filed.set(owner, [...this.of(owner), transfer]);
      else this.unmatched.push(transfer);
    }
  }

  of(payment: PaymentRecord): Transfer[] {
    return this.filed.get(payment) ?? [];
  }

  private ownerOf(transfer: Transfer): PaymentRecord | undefined {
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
function isBackdated({ isResolved, decision, decidedAt }: PaymentRecord, { at }: Transfer): boolean {
  return isResolved && decision !== null && at < decidedAt - BACKDATING_MS;
}

/** A webhook calls any refund of our app's captures a refund, even one that the payee of our order gives. */
function isRefundToUs(payment: PaymentRecord, { isInBooks, relatedId }: Transfer): boolean {
  return payment.rail === 'order' && !isInBooks && relatedId !== null && relatedId === payment.transferId;
}

/** The one transfer that an approval explains. The payer's side of an order has an id that the executor never sees. */
function chooseMatch(payment: PaymentRecord, debits: readonly Transfer[]): Transfer | undefined {
  const isOwn = ({ transactionId }: Transfer): boolean => idsOf(payment).includes(transactionId);
  const isAlike = (transfer: Transfer): boolean => differences(payment, transfer).length === 0;
  const own = debits.filter(isOwn);
  if (own.length > 0) return own.find(isAlike) ?? own[0];
  if (payment.transferId !== null && payment.rail !== 'order' && !payment.isResolved) return undefined;
  const distance = ({ at }: Transfer): number => Math.abs(at - (payment.paidAt ?? payment.decidedAt));
  return debits.filter(isAlike).sort((a, b) => distance(a) - distance(b))[0];
}

/** Whether money is still out under a payment that was freed. A part refund or a dispute does not bring it back. */
function isStillOut(payment: PaymentRecord, match: Transfer, undone: readonly Transfer[]): boolean {
  // The executor can hear of a failure or a return before the books do, but only of a transfer that it made.
  const isExecutorsWord = !payment.isResolved && idsOf(payment).includes(match.transactionId);
  if (match.state === 'pending') return !isExecutorsWord && (payment.isResolved || payment.rail !== 'order');
  if (isExecutorsWord && payment.outcome === 'returned') return false;
  const size = ({ cents }: Transfer): bigint => (cents < 0n ? -cents : cents);
  const reversals = undone.filter(({ kind, state }) => kind !== 'dispute' && state !== 'failed');
  if (reversals.length === 0) return match.state === 'done';
  // In the books, a reversal that is a debit takes the money out again.
  const worth = (each: Transfer): bigint =>
    each.currency !== match.currency ? 0n : each.isInBooks ? each.cents : size(each);
  // Webhooks and the books tell of one reversal under different ids.
  const returned = (isInBooks: boolean): bigint =>
    reversals.reduce((sum, each) => (each.isInBooks === isInBooks ? sum + worth(each) : sum), 0n);
  if (reversals.some(({ isInBooks, cents }) => isInBooks && cents < 0n)) return returned(true) < size(match);
  return returned(true) < size(match) && returned(false) < size(match);
}

function isAbsent(payment: PaymentRecord, match: Transfer | undefined, { covered }: MatchInput): boolean {
  const { paidAt, decidedAt, rail } = payment;
  if (paidAt === null || rail === 'order' || match?.isInBooks) return false;
  // PayPal dates its row somewhere between the approval and the payment.
  const span = { from: wholeSecond(Math.min(decidedAt, paidAt)), to: paidAt + 1 };
  return gapsIn(span, covered).length === 0;
}

function judgeProgress(
  payment: PaymentRecord,
  match: Transfer | undefined,
  input: MatchInput,
): CandidateFinding[] {
  const { id, outcome } = payment;
  if (isStuck(payment, input))
    return [aboutPayment(payment, 'stuck', `${id} is still ${outcome ?? 'approved'}. Look it up at PayPal.`)];
  if (!isAbsent(payment, match, input)) return [];
  return [
    aboutPayment(
      payment,
      'absent_at_paypal',
      `${id} is recorded as paid, but PayPal's books for that time lack it.`,
    ),
  ];
}

function judgeApproved(
  payment: PaymentRecord,
  filed: readonly Transfer[],
  input: MatchInput,
  result: Judgement,
): void {
  const { candidates } = result;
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
  if (match) candidates.push(...differences(payment, match));
  const wasFreed = isFreed(payment.outcome ?? 'approved');
  if (match && wasFreed && isStillOut(payment, match, undone))
    candidates.push(paidThoughRefused(payment, match));
  if (payment.outcome === 'paid') candidates.push(...undoings(payment, match, undone));
  for (const extra of debits.filter((transfer) => transfer !== debit)) {
    const unlike = differences(payment, extra);
    if (awaitsId(payment, input)) result.undecided.push(extra);
    else if (unlike.length > 0) candidates.push(outOfRegister(extra), ...(debit ? [] : unlike));
    else candidates.push(outOfRegister(extra), (wasFreed ? paidThoughRefused : paidTwice)(payment, extra));
  }
  candidates.push(...judgeProgress(payment, debit, input));
}

function judgeUnapproved(payment: PaymentRecord, filed: readonly Transfer[], result: Judgement): void {
  for (const debit of filed.filter((transfer) => isDebit(transfer) && transfer.state !== 'failed')) {
    // An outcome shows that the approval is on its way.
    if (payment.outcome !== null || payment.decision === null) result.undecided.push(debit);
    else result.candidates.push(outOfRegister(debit), paidThoughRefused(payment, debit));
  }
}

/** A monthly statement carries no reference, so its row for a payment in flight looks like anyone's. */
function mayBeOurs(transfer: Transfer, input: MatchInput): boolean {
  if (transfer.paymentId !== null) return Math.abs(input.now - transfer.at) < DECISION_GRACE_MS;
  return (
    transfer.isInBooks &&
    input.inFlight.some(
      (payment) =>
        payment.decidedAt <= transfer.at + CLOCK_SKEW_MS &&
        awaitsId(payment, input) &&
        differences(payment, transfer).length === 0,
    )
  );
}

/** Everything that the records show now. The result does not depend on the order in which they came. */
export function judge(input: MatchInput): Judgement {
  const result: Judgement = { candidates: [], matches: new Map(), undecided: [] };
  const records = underOneId(input);
  const transfers = transfersIn(records.observations);
  const { payments, misnamed } = withoutMisnamedIds(records.payments, transfers);
  const index = new TransferIndex(payments, transfers);
  for (const payment of payments) {
    if (payment.decision === 'approved') judgeApproved(payment, index.of(payment), input, result);
    else judgeUnapproved(payment, index.of(payment), result);
  }
  for (const transfer of index.unmatched.filter((each) => isDebit(each) && each.state !== 'failed')) {
    // An explanation settles an unknown debit, and must not settle one that carries our reference.
    const isUnknown = transfer.kind === 'unknown' && transfer.paymentId === null;
    if (mayBeOurs(transfer, input)) result.undecided.push(transfer);
    else result.candidates.push(isUnknown ? unknownDebit(transfer) : outOfRegister(transfer));
  }
  const isWithdrawal = ({ kind, cents, state }: Transfer): boolean =>
    kind === 'withdrawal' && cents < 0n && state !== 'failed';
  const candidates = [
    ...result.candidates.filter(({ kind, subject }) => kind !== 'absent_at_paypal' || !misnamed.has(subject)),
    ...misnamed.values(),
    ...transfers.filter(isWithdrawal).map(withdrawal),
  ];
  return { ...result, candidates };
}
