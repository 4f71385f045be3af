import { LIMITS } from '#contracts';
import type { Cents } from '#money';
import type { Bill, EarlierBill } from './bill.js';
import type { Resemblance } from './resemblance.js';

/** After this, a supplier may have begun its numbers again. */
const YEAR_MS = 365 * 86_400_000;

/** Whether an earlier payment has taken, or reserved, some of this very invoice. */
export const paysSameInvoice = ({ kind, earlier, isOfLinkedAccount }: Resemblance, nowMs: number): boolean =>
  kind === 'same_invoice' &&
  !isOfLinkedAccount &&
  earlier.state !== 'rejected' &&
  earlier.decidedAtMs >= nowMs - YEAR_MS;

/** How a payment stands to an invoice whose total is known. */
export interface Instalment {
  /** The higher of the one that it states and the one that is fixed. */
  readonly totalCents: Cents;
  /** What other payments have taken. */
  readonly earlierCents: Cents;
  /** What it may take: the rest of the total that it states, or else of the one that is fixed. */
  readonly roomCents: Cents;
  /** The total that is fixed, where it states a higher one. */
  readonly raisedFromCents: Cents | undefined;
}

const highest = (amounts: readonly Cents[]): Cents => amounts.reduce((a, b) => (a > b ? a : b));
/** A payment that stated no total was for the whole invoice. */
const totalOf = ({ totalCents, cents }: EarlierBill): Cents => totalCents ?? cents;

/** Undefined where payments for the invoice cannot be added up, and then a second one is a duplicate. */
export function instalmentOf(
  bill: Bill | undefined,
  resemblances: readonly Resemblance[],
  nowMs: number,
): Instalment | undefined {
  if (!bill) return undefined;
  const ofInvoice = resemblances.filter(({ kind }) => kind === 'same_invoice');
  const parts = ofInvoice.filter((each) => paysSameInvoice(each, nowMs)).map(({ earlier }) => earlier);
  if ([bill, ...parts].every(({ totalCents }) => totalCents === undefined)) return undefined;
  // A search finds only so many, and a sum must miss none.
  if (ofInvoice.length >= LIMITS.instalments || parts.some(({ currency }) => currency !== bill.currency))
    return undefined;
  // The first fixes it. A later one with a higher total counts only once a person has approved that.
  const fixing = parts.filter(({ state }, at) => state === 'counted' || at === parts.length - 1);
  const fixed = fixing.length > 0 ? highest(fixing.map(totalOf)) : (bill.totalCents ?? 0n);
  const stated = bill.totalCents ?? fixed;
  const earlierCents = parts.reduce((sum, { cents }) => sum + cents, 0n);
  return {
    totalCents: highest([stated, fixed]),
    earlierCents,
    roomCents: stated - earlierCents,
    raisedFromCents: stated > fixed ? fixed : undefined,
  };
}
