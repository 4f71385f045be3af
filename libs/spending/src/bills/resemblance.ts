import { RESEMBLANCES, type Terms } from '#contracts';
import { durationMsOf } from '../periods.js';
import { billTo, isRefund, type Bill, type EarlierBill } from './bill.js';
import { filesOf, haveSameDocuments, isSameEInvoice } from './files.js';
import { likenessOf } from './likeness.js';

type Kind = (typeof RESEMBLANCES)[number];

export interface Resemblance<Earlier extends EarlierBill = EarlierBill> {
  readonly kind: Kind;
  readonly earlier: Earlier;
  /** It went to an account that a change links to this one. That may rest on a name alone, so a person decides. */
  readonly isOfLinkedAccount?: boolean | undefined;
}

/** A resemblance, and what the proposer may be told of it. */
export interface ResemblanceForReader extends Resemblance {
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

export function repeatSpanOf(terms: Comparison['terms'], atMs: number): Bill['repeatSpan'] {
  const windowMs = repeatWindowMsOf(terms);
  return windowMs > 0 ? [atMs - windowMs, atMs + windowMs] : undefined;
}

/** After this, a supplier may have begun its numbers again. */
export const YEAR_MS: number = 365 * 86_400_000;

/** With fewer digits, `12-1` and `121` may be two bills. */
const DIGITS_BEYOND_CHANCE = 6;

const isLive = ({ state }: EarlierBill): boolean => state === 'held' || state === 'counted';

/** An instalment stands for its invoice's total too. */
const shareAmount = (a: Bill, b: Bill): boolean =>
  [a.cents, a.totalCents].some(
    (cents) => cents !== undefined && (cents === b.cents || cents === b.totalCents),
  );

function kindByNumber(bill: Bill, earlier: EarlierBill): Kind | undefined {
  const { invoice } = bill;
  if (!invoice || !earlier.invoice) return undefined;
  const isSameAmount = shareAmount(bill, earlier);
  switch (likenessOf(invoice, earlier.invoice)) {
    case 'same':
      // Words alone may stand for "none" in a way that nobody foresaw.
      return isSameAmount || /\d/.test(invoice.key) ? 'same_invoice' : 'similar_invoice';
    case 'joined':
      return isSameAmount || invoice.joined.replace(/\D/g, '').length >= DIGITS_BEYOND_CHANCE
        ? 'same_invoice'
        : 'similar_invoice';
    case 'regrouped':
      return 'similar_invoice';
    case 'similar':
      return isSameAmount || earlier.state === 'rejected' ? 'similar_invoice' : undefined;
    case 'partly':
      return isSameAmount ? 'similar_invoice' : undefined;
    case undefined:
      return undefined;
  }
}

/** For two payments whose numbers do not show them to be alike. */
function kindByDocuments(bill: Bill, earlier: EarlierBill, { nowMs }: Comparison): Kind | undefined {
  if (!bill.documents || !earlier.documents) return undefined;
  const [isSameSet, isSameAmount] = [haveSameDocuments(bill, earlier), shareAmount(bill, earlier)];
  // A statement may be the evidence for each of the invoices that it lists.
  if (bill.invoice && earlier.invoice) return isSameSet && isSameAmount ? 'same_document' : undefined;
  if (isSameSet && (isSameAmount || (bill.totalCents ?? earlier.totalCents) !== undefined))
    return 'same_invoice';
  if (filesOf(bill).some((id) => filesOf(earlier).includes(id))) return 'same_document';
  // A supplier that numbers its bills has numbered the other too, so the one without may be the same in another form.
  const isNumbered = (bill.invoice ?? earlier.invoice) !== undefined;
  const isSameTotal = (bill.totalCents ?? bill.cents) === (earlier.totalCents ?? earlier.cents);
  return isNumbered && isSameTotal && earlier.decidedAtMs >= nowMs - YEAR_MS ? 'same_total' : undefined;
}

/** A payment with a date is compared by that date, so next month's rent is no repeat of this month's. */
function isRecent(bill: Bill, { decidedAtMs, payAtMs }: EarlierBill, { nowMs, terms }: Comparison): boolean {
  const [windowMs, atMs] = [repeatWindowMsOf(terms), bill.payAtMs ?? nowMs];
  return windowMs > 0 && (payAtMs ?? decidedAtMs) > atMs - windowMs && (payAtMs ?? 0) < atMs + windowMs;
}

function hasSameEvidence(bill: Bill, earlier: EarlierBill, comparison: Comparison): boolean {
  const { evidenceMark: mark, recipient } = earlier;
  if (mark === undefined) return false;
  if (
    mark !== bill.evidenceMark &&
    (recipient === bill.recipient || mark !== billTo(recipient, bill).evidenceMark)
  )
    return false;
  // Without a number on either, one page may well be the evidence for buying a thing again. One agent's repeats have their own rule.
  const isNumbered = (bill.invoice ?? earlier.invoice) !== undefined;
  return (
    isNumbered ||
    earlier.state === 'rejected' ||
    (earlier.agent !== bill.agent && isRecent(bill, earlier, comparison))
  );
}

/** The payment that the agent would have to name in `repeats`, unless it has named one that will do. */
function repeatedBy<Earlier extends EarlierBill>(
  bill: Bill,
  others: readonly Earlier[],
  comparison: Comparison,
): Earlier | undefined {
  const alike = others.filter(
    (each) =>
      isLive(each) &&
      each.agent === bill.agent &&
      each.recipient === bill.recipient &&
      each.cents === bill.cents,
  );
  const recent = alike.filter((each) => isRecent(bill, each, comparison));
  // Two invoice numbers tell two payments apart, but one number does not tell two instalments apart.
  const mayBeInstalments = (each: Earlier): boolean =>
    [bill, each].some(({ totalCents = 0n, cents }) => totalCents > cents) &&
    kindByNumber(bill, each) === 'same_invoice';
  if (recent.every((each) => each.invoice && bill.invoice && !mayBeInstalments(each))) return undefined;
  const open = recent.filter(({ id }) => !alike.some(({ repeats }) => repeats === id));
  return open.some(({ id }) => id === bill.repeats) ? undefined : (open[0] ?? recent[0]);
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
  const isToSame = (earlier: Earlier): boolean =>
    earlier.recipient === bill.recipient || isSameSupplier(earlier) || isSameEInvoice(bill, earlier, 'id');
  // Two sellers may share a name and a number, so for two accounts a person decides.
  const isLinked = (earlier: Earlier): boolean =>
    comparison.linkedRecipients?.includes(earlier.recipient) === true ||
    isSameEInvoice(bill, earlier, 'invoiceKey');
  const others = candidates
    .filter((each) => each.state !== 'freed' && (isToSame(each) || isLinked(each)))
    .sort((a, b) => (a.id < b.id ? 1 : -1));
  const suspect = repeatedBy(bill, others, comparison);
  const found = others.flatMap((earlier): Resemblance<Earlier>[] => {
    const kind =
      (isSameEInvoice(bill, earlier, 'invoiceKey') ? 'same_invoice' : kindByNumber(bill, earlier)) ??
      kindByDocuments(bill, earlier, comparison) ??
      (hasSameEvidence(bill, earlier, comparison) ? 'same_evidence' : undefined);
    return kind ? [{ kind, earlier, isOfLinkedAccount: !isToSame(earlier) }] : [];
  });
  if (suspect) found.push({ kind: 'same_amount', earlier: suspect });
  return found.sort((a, b) => RESEMBLANCES.indexOf(a.kind) - RESEMBLANCES.indexOf(b.kind));
}
