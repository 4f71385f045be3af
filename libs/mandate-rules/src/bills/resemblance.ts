import { RESEMBLANCES, type Terms } from '#contracts';
import { durationMsOf } from '../periods.js';
import { isRefund, type Bill, type EarlierBill } from './bill.js';
import { likenessOf } from './invoice-number.js';

type Kind = (typeof RESEMBLANCES)[number];

export interface Resemblance<Earlier extends EarlierBill = EarlierBill> {
  readonly kind: Kind;
  readonly earlier: Earlier;
  /** It went to an account that a change links to this one. That may rest on a name alone, so a person decides. */
  readonly isOfLinkedAccount?: boolean | undefined;
}

/** A resemblance, and what the proposer may be told of it. */
export interface Sighting extends Resemblance {
  readonly isReadable: boolean;
  readonly rejectionNote?: string | undefined;
}

export interface Comparison {
  readonly nowMs: number;
  /** The root mandate's. */
  readonly terms: Pick<Terms, 'repeatWindow'>;
  /** A directory's id means one supplier under every mandate. Any other does so under its own root only. */
  readonly isOfDirectory: boolean;
  readonly linkedRecipients?: readonly string[] | undefined;
}

export const repeatWindowMsOf = ({ repeatWindow = 'PT1H' }: Comparison['terms']): number =>
  durationMsOf(repeatWindow) ?? 0;

/** With fewer digits, `12-1` and `121` may be two bills. */
const DIGITS_BEYOND_CHANCE = 6;

const isLive = ({ state }: EarlierBill): boolean => state === 'held' || state === 'counted';

function kindByNumber(bill: Bill, earlier: EarlierBill): Kind | undefined {
  const { invoice } = bill;
  if (!invoice || !earlier.invoice) return undefined;
  const isSameAmount = bill.cents === earlier.cents;
  switch (likenessOf(invoice, earlier.invoice)) {
    case 'same':
      return 'same_invoice';
    case 'joined':
      return isSameAmount || invoice.joined.replace(/\D/g, '').length >= DIGITS_BEYOND_CHANCE
        ? 'same_invoice'
        : 'similar_invoice';
    case 'similar':
      return isSameAmount || earlier.state === 'rejected' ? 'similar_invoice' : undefined;
    case undefined:
      return undefined;
  }
}

/** Without a number on either, the same page may well be the evidence for buying a thing again. */
function hasSameEvidence(bill: Bill, earlier: EarlierBill, isMeant: boolean): boolean {
  if (bill.evidenceMark === undefined || bill.evidenceMark !== earlier.evidenceMark) return false;
  if (earlier.state === 'rejected' || (bill.invoice && earlier.invoice)) return true;
  return !isMeant && (bill.invoice ?? earlier.invoice) !== undefined;
}

/** Whether the agent has said that this is another payment, or else the newest that it would have to name. */
function repeatsOf<Earlier extends EarlierBill>(
  bill: Bill,
  others: readonly Earlier[],
  { nowMs, terms }: Comparison,
): { isMeant: boolean; suspect: Earlier | undefined } {
  const windowMs = repeatWindowMsOf(terms);
  const alike = others.filter(
    (each) =>
      isLive(each) &&
      each.agent === bill.agent &&
      each.recipient === bill.recipient &&
      each.cents === bill.cents,
  );
  const isOpen = ({ id }: Earlier): boolean => !alike.some(({ repeats }) => repeats === id);
  const recent = alike.filter(({ decidedAtMs }) => windowMs > 0 && decidedAtMs > nowMs - windowMs);
  const isSuspect = recent.some(({ invoice }) => !invoice || !bill.invoice);
  const isMeant = (isSuspect ? recent : alike).some((each) => each.id === bill.repeats && isOpen(each));
  return { isMeant, suspect: isSuspect && !isMeant ? (recent.find(isOpen) ?? recent[0]) : undefined };
}

/** How the bill resembles each of the others: the closest kind first, and of one kind the newest. */
export function resemblancesOf<Earlier extends EarlierBill>(
  bill: Bill,
  candidates: readonly Earlier[],
  comparison: Comparison,
): Resemblance<Earlier>[] {
  const isSameSupplier = (earlier: Earlier): boolean =>
    !isRefund(bill) &&
    earlier.payee === bill.payee &&
    (comparison.isOfDirectory || earlier.rootId === bill.rootId);
  const isToSame = (earlier: Earlier): boolean => earlier.recipient === bill.recipient || isSameSupplier(earlier);
  const others = candidates
    .filter((each) => each.state !== 'freed' && (isToSame(each) || comparison.linkedRecipients?.includes(each.recipient)))
    .sort((a, b) => (a.id < b.id ? 1 : -1));
  const { isMeant, suspect } = repeatsOf(bill, others, comparison);
  const found = others.flatMap((earlier): Resemblance<Earlier>[] => {
    const kind =
      kindByNumber(bill, earlier) ?? (hasSameEvidence(bill, earlier, isMeant) ? 'same_evidence' : undefined);
    return kind ? [{ kind, earlier, isOfLinkedAccount: !isToSame(earlier) }] : [];
  });
  if (suspect) found.push({ kind: 'same_amount', earlier: suspect });
  return found.sort((a, b) => RESEMBLANCES.indexOf(a.kind) - RESEMBLANCES.indexOf(b.kind));
}
