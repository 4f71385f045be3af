import { LIMITS } from '#contracts';
import { toCents, type Cents } from '#money';
import type { Bill, EarlierBill } from './bill.js';
import { eInvoiceOf, isSameEInvoice } from './files.js';
import { YEAR_MS, type Resemblance } from './resemblance.js';

/** Whether an earlier payment has taken, or reserved, some of this very invoice. */
export const paysSameInvoice = ({ kind, earlier, isOfLinkedAccount }: Resemblance, nowMs: number): boolean =>
  kind === 'same_invoice' &&
  !isOfLinkedAccount &&
  earlier.state !== 'rejected' &&
  earlier.decidedAtMs >= nowMs - YEAR_MS;

/** How a payment stands to an invoice whose total is known. */
export interface Instalment {
  /** The one that stands from now on. Only an e-invoice lowers the one that is fixed. */
  readonly totalCents: Cents;
  /** What other payments have taken. */
  readonly earlierCents: Cents;
  /** What it may take: the rest of the total that it states, or else of the one that is fixed. */
  readonly roomCents: Cents;
  /** The total that is fixed, where it states a higher one. */
  readonly raisedFromCents: Cents | undefined;
}

/** A payment that stated no total was for the whole invoice. */
const totalOf = ({ totalCents, cents }: EarlierBill): Cents => totalCents ?? cents;

const sumOf = (parts: readonly EarlierBill[]): Cents => parts.reduce((sum, { cents }) => sum + cents, 0n);

/** Newest first. */
const partsAmong = (resemblances: readonly Resemblance[], nowMs: number): EarlierBill[] =>
  resemblances.filter((each) => paysSameInvoice(each, nowMs)).map(({ earlier }) => earlier);

/** An invoice that is sent again for its rest has taken off what was paid of its whole total, which must not count twice. */
function statedBy(bill: Bill, parts: readonly EarlierBill[]): Cents | undefined {
  const [due, prepaid] = [bill.totalCents, toCents(eInvoiceOf(bill)?.prepaid ?? '0')];
  if (due === undefined) return undefined;
  const paid = sumOf(
    parts.filter((part) => part.totalCents === due + prepaid && !isSameEInvoice(bill, part, 'id')),
  );
  return due + (paid < prepaid ? paid : prepaid);
}

/** Undefined where payments for the invoice cannot be added up, and then a second one is a duplicate. */
export function instalmentOf(
  bill: Bill | undefined,
  resemblances: readonly Resemblance[],
  nowMs: number,
): Instalment | undefined {
  if (!bill) return undefined;
  const parts = partsAmong(resemblances, nowMs);
  if ([bill, ...parts].every(({ totalCents }) => totalCents === undefined)) return undefined;
  // A search finds only so many, and a sum must miss none.
  const isFull = resemblances.filter(({ kind }) => kind === 'same_invoice').length >= LIMITS.instalments;
  if (isFull || parts.some(({ currency }) => currency !== bill.currency)) return undefined;
  // Each hands the total on to the next. One that is held does so only to those that wait with it.
  const fixing = parts.find(({ state }) => state === 'counted') ?? parts.at(-1);
  const fixed = fixing ? totalOf(fixing) : (bill.totalCents ?? 0n);
  const stated = statedBy(bill, parts) ?? fixed;
  const earlierCents = sumOf(parts);
  return {
    totalCents: stated > fixed || eInvoiceOf(bill) ? stated : fixed,
    earlierCents,
    roomCents: stated - earlierCents,
    raisedFromCents: stated > fixed ? fixed : undefined,
  };
}

/** How a payment's invoice stands by now, with payments that came after it. */
export function invoiceNow(
  own: EarlierBill,
  resemblances: readonly Resemblance[],
): { totalCents: Cents; othersCents: Cents } {
  const parts = partsAmong(resemblances, own.decidedAtMs);
  const later = parts.find(({ state, id }) => state === 'counted' && id > own.id);
  return { totalCents: totalOf(later ?? own), othersCents: sumOf(parts) };
}
