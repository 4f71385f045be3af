import { CompactMap } from './compact-map.js';
import type { Decided, DecidedPayments } from './decided.js';
import { faultAt, MAX_LISTED, type FaultList } from './faults.js';

const YEAR_MS = 365 * 86_400_000;
/** An honest number comes back once a year at most, or after a rejection, or for each instalment. */
const KEPT_PER_INVOICE = 64;

type IsBare = (payment: Decided) => boolean;

/** Repeats are compared by their dates, and invoices by their decisions. */
const paidAtMs = ({ dueMs, timeMs }: Decided): number => dueMs || timeMs;

const isNear = (later: Decided, earlier: Decided): boolean =>
  paidAtMs(earlier) > paidAtMs(later) - later.windowMs && earlier.dueMs < paidAtMs(later) + later.windowMs;

const isWithin = (later: Decided, earlier: Decided): boolean =>
  later.isCurrent &&
  later.windowMs > 0 &&
  isNear(later, earlier) &&
  !(later.hasInvoice && earlier.hasInvoice);

/** No replica of an earlier release decides once one of this release does. Between streams, times prove no order. */
const precedes = (a: Decided, b: Decided): boolean =>
  a.root === b.root ? a.position < b.position : !a.isCurrent && b.isCurrent;

/** Whether the later of the two, whichever that was, should have been denied as a repeat. */
function isRepeat(a: Decided, b: Decided, isBare: IsBare): boolean {
  const wouldBeDenied = (later: Decided, earlier: Decided): boolean =>
    isWithin(later, earlier) && isBare(later);
  return (precedes(a, b) || wouldBeDenied(a, b)) && (precedes(b, a) || wouldBeDenied(b, a));
}

/** What is wrong with two payments of one invoice, each of them paid or rejected, as a phrase. */
function invoiceBreach(a: Decided, b: Decided): string | undefined {
  const isUnattended = ({ isCurrent, wasHeld }: Decided): boolean => isCurrent && !wasHeld;
  // Instalments are added up instead, and one may be rejected after another was allowed.
  if (a.total + b.total > 0n && (!a.isPaid || !b.isPaid || Math.abs(a.timeMs - b.timeMs) <= YEAR_MS))
    return undefined;
  if (a.isPaid && b.isPaid) {
    if (Math.abs(a.timeMs - b.timeMs) < YEAR_MS)
      return a.isCurrent || b.isCurrent ? 'was paid twice to one recipient within a year' : undefined;
    return isUnattended(a.timeMs > b.timeMs ? a : b)
      ? 'was paid again after a year, without a person'
      : undefined;
  }
  // Had the paid one come first, the other would have been denied, and nobody could have rejected it.
  const [paid, rejected] = a.isPaid ? [a, b] : [b, a];
  return isUnattended(paid) && paid.timeMs > rejected.timeMs - YEAR_MS
    ? 'was paid without a person, though a person rejected it'
    : undefined;
}

/** Whether the paid payments of one invoice, in the year before the last of them, come to more than any of them states as its total. */
function passTotal(payments: readonly Decided[]): boolean {
  const paid = payments.filter(({ isPaid }) => isPaid);
  const sinceMs = Math.max(...paid.map(({ timeMs }) => timeMs)) - YEAR_MS;
  const parts = paid.filter(({ timeMs }) => timeMs > sinceMs);
  const sum = parts.reduce((cents, each) => cents + each.cents, 0n);
  return parts.some(({ total }) => total > 0n) && parts.every(({ total }) => sum > total);
}

/**
 * Finds bills that were paid twice, under any mandates. Streams are not ordered against each other and may lack their newest
 * events, so it compares only payments that were paid and never freed: each of those counted when the other was decided.
 */
export class BillAudit {
  /** The keys of payments, by invoice, each leading to the one before; by agent, recipient and amount; and by the payment that they repeat. */
  private readonly filed = new CompactMap();
  /** Pairs that are at fault unless a payment that one of them names is still to come. */
  private readonly doubts: { paymentId: string; payment: Decided; other: Decided }[] = [];

  constructor(
    private readonly faults: FaultList,
    private readonly payments: DecidedPayments,
  ) {}

  /** For a payment that was never freed. */
  addPaid(paymentId: string, key: string, payment: Decided): void {
    this.compareInvoice(paymentId, key, payment);
    if (!this.repeatsTwice(paymentId, key, payment)) this.compareAmount(paymentId, payment);
    const slot = `${payment.hasInvoice} ${payment.alike}`;
    const newest = this.filedUnder(slot);
    if (!newest || paidAtMs(newest) <= paidAtMs(payment)) this.filed.set(slot, key);
  }

  /** For a hold that a person rejected. */
  addRejected(paymentId: string, key: string, payment: Decided): void {
    this.compareInvoice(paymentId, key, payment);
  }

  /** What was named before `overdueMs` and has not arrived never will. */
  finish(overdueMs: number): void {
    for (const { paymentId, payment, other } of this.doubts)
      if (isRepeat(payment, other, (each) => this.isBare(each) ?? each.timeMs < overdueMs))
        this.reportRepeat(paymentId, payment, other);
  }

  private compareInvoice(paymentId: string, key: string, payment: Decided): void {
    if (payment.invoice === '') return;
    const newest = this.filed.get(payment.invoice);
    const others: Decided[] = [];
    for (
      let each = newest, nth = 0;
      each && nth < KEPT_PER_INVOICE;
      each = this.filed.get(`before ${each}`), nth++
    )
      others.push(this.payments.get(each) as Decided);
    if (newest) this.filed.set(`before ${key}`, newest);
    this.filed.set(payment.invoice, key);
    if (others[0] && payment.isPaid && passTotal([payment, ...others]))
      return this.report(
        payment,
        `The payments for the invoice of payment ${paymentId} add up to more than its total`,
        others[0],
      );
    for (const other of others) {
      const breach = (payment.isPaid || other.isPaid) && invoiceBreach(payment, other);
      if (breach) return this.report(payment, `The invoice of payment ${paymentId} ${breach}`, other);
    }
  }

  private compareAmount(paymentId: string, payment: Decided): void {
    for (const hasInvoice of payment.hasInvoice ? [false] : [false, true]) {
      const other = this.filedUnder(`${hasInvoice} ${payment.alike}`);
      if (!other || !isRepeat(payment, other, (each) => this.isBare(each) ?? true)) continue;
      if (isRepeat(payment, other, (each) => this.isBare(each) ?? false))
        return this.reportRepeat(paymentId, payment, other);
      if (this.doubts.length < MAX_LISTED) this.doubts.push({ paymentId, payment, other });
    }
  }

  /** Where nothing stood in a payment's way, what it names does not matter. */
  private repeatsTwice(paymentId: string, key: string, payment: Decided): boolean {
    if (payment.repeats === '') return false;
    const slot = `${payment.repeats} ${payment.alike}`;
    const [twin, named] = [this.filedUnder(slot), this.payments.get(payment.repeats)];
    this.filed.set(slot, key);
    if (!twin) return false;
    const stood = named?.isPaid && !named.wasFreed && named.alike === payment.alike;
    const isCertain =
      isRepeat(payment, twin, () => true) || (stood && isWithin(payment, named) && isWithin(twin, named));
    if (isCertain)
      this.report(payment, `Payment ${paymentId} repeats a payment that another repeats too`, twin);
    return isCertain === true;
  }

  /** Whether it lacks a valid `repeats`. Undefined while the payment that it names is not known. */
  private isBare(payment: Decided): boolean | undefined {
    if (payment.repeats === '') return true;
    const named = this.payments.get(payment.repeats);
    return named && (named.alike !== payment.alike || !isNear(payment, named));
  }

  private filedUnder(slot: string): Decided | undefined {
    const key = this.filed.get(slot);
    return key === undefined ? undefined : this.payments.get(key);
  }

  private reportRepeat(paymentId: string, payment: Decided, other: Decided): void {
    const finding = `The amount of payment ${paymentId} was paid twice to one recipient within the repeat window, without two invoices or a valid "repeats"`;
    this.report(payment, finding, other);
  }

  private report(payment: Decided, finding: string, other: Decided): void {
    this.faults.add(faultAt(payment, 'cap', `${finding}. The other decision is record ${other.index}.`));
  }
}
