import { LRUCache } from 'lru-cache';
import type { EvidenceItem, Payee, Proposal } from '#contracts';
import { centsRoundedUp, type Cents } from '#money';
import { sha256Hex } from '#signing';
import { recipientOf } from '../recipient.js';
import { eInvoiceOf, filesOf, type BillDocument } from './files.js';
import { readInvoiceNumber, type InvoiceNumber } from './invoice-number.js';

/** What a payment is for, as far as it can be told from another. */
export interface Bill {
  readonly recipient: string;
  readonly payee: string;
  readonly rootId: string;
  readonly agent: string;
  /** At face value, in any currency. */
  readonly cents: Cents;
  readonly currency: string;
  readonly invoice: InvoiceNumber | undefined;
  /** Of its invoice, where that is known. */
  readonly totalCents?: Cents | undefined;
  readonly documents?: readonly BillDocument[] | undefined;
  readonly evidenceMark?: Mark | undefined;
  /** Of a proposal, whose evidence may also be marked for another account. */
  readonly evidenceDigest?: string | undefined;
  readonly repeats?: string | undefined;
  readonly payAtMs?: number | undefined;
  /** Of a proposal: the dates at which a payment of this amount would be a repeat. */
  readonly repeatSpan?: readonly [fromMs: number, toMs: number] | undefined;
}

/** `counted` is approved or paid. `rejected` is by a person; all else that was given back is `freed`. */
export type BillState = 'held' | 'counted' | 'rejected' | 'freed';

export interface EarlierBill extends Bill {
  readonly id: string;
  readonly decidedAtMs: number;
  readonly state: BillState;
}

/** A hash that bills are filed under. Those that resemble each other share one, so a search costs the same in any history. */
export type Mark = number;

/** A proposal's marks are searched for, then filed in memory, then stored. */
const lately = new LRUCache<string, Mark>({
  max: 8_192,
  memoMethod: (text) => parseInt(sha256Hex(text).slice(0, 13), 16),
});

const markOf = (...parts: (string | bigint)[]): Mark => lately.memo(parts.join('\n'));

/** The same for texts that differ in order, case or white space. */
export function digestOfEvidence(evidence: readonly EvidenceItem[] = []): string | undefined {
  const texts = evidence
    .map(({ documentId = '', text = documentId }) => text.replace(/[\s\p{Cf}]+/gu, '').toLowerCase())
    .filter(Boolean);
  return texts.length === 0 ? undefined : sha256Hex([...new Set(texts)].sort().join('\n'));
}

/** It has no salt, so it is kept with the text and erased with it. */
export const evidenceMarkOf = (
  recipient: string,
  cents: Cents,
  digest: string | undefined,
): Mark | undefined => (digest === undefined ? undefined : markOf(recipient, 'evidence', cents, digest));

export function billFor(
  { id: payee, rail, account }: Payee,
  { amount, currency, invoice, invoiceTotal, captureId, repeats }: Omit<Proposal, 'mandateId'>,
  {
    rootId,
    agent,
    evidenceDigest,
    payAtMs,
    repeatSpan,
    documents,
  }: Pick<Bill, 'documents' | 'rootId' | 'agent' | 'evidenceDigest' | 'payAtMs' | 'repeatSpan'>,
): Bill {
  const [recipient, cents] = [recipientOf({ rail, account, captureId }), centsRoundedUp(amount)];
  const evidenceMark = evidenceMarkOf(recipient, cents, evidenceDigest);
  return {
    recipient,
    payee,
    rootId,
    agent,
    cents,
    currency,
    invoice: readInvoiceNumber(invoice),
    totalCents: invoiceTotal === undefined ? undefined : centsRoundedUp(invoiceTotal),
    documents,
    evidenceMark,
    evidenceDigest,
    repeats,
    payAtMs,
    repeatSpan,
  };
}

/** The same bill, had it been for another account. */
export const billTo = (recipient: string, bill: Bill): Bill => ({
  ...bill,
  recipient,
  evidenceMark: evidenceMarkOf(recipient, bill.cents, bill.evidenceDigest),
});

export const isRefund = ({ recipient }: Pick<Bill, 'recipient'>): boolean => recipient.startsWith('capture ');

/** An e-invoice is one bill whoever is paid, while any other file may list many payees. */
function documentMarks(bill: Bill): Mark[] {
  const { recipient, documents, totalCents, cents } = bill;
  if (!documents) return [];
  const key = eInvoiceOf(bill)?.invoiceKey;
  return [
    ...(key ? [markOf('e-invoice', key)] : []),
    ...filesOf(bill).map((id) => markOf(recipient, 'file', id)),
    markOf(recipient, 'total', totalCents ?? cents),
  ];
}

/** Under which a bill with this very number is filed. A supplier's invoices stay paid when its account changes. */
function numberMarks(bill: Bill): Mark[] {
  const { recipient, payee, invoice } = bill;
  if (!invoice) return [];
  return [
    markOf(recipient, 'number', invoice.key),
    ...termMarks(bill, 'whole', invoice.whole),
    ...(isRefund(bill) ? [] : [markOf('payee', payee, invoice.joined.replaceAll('0', ''))]),
  ];
}

const termMarks = ({ recipient }: Bill, kind: 'whole' | 'part', terms: readonly string[] = []): Mark[] =>
  terms.map((term) => markOf(recipient, kind, term));

const amountMark = ({ recipient, agent, cents }: Bill, hasInvoice: boolean): Mark =>
  markOf(recipient, hasInvoice ? 'invoiced' : 'bare', cents, agent);

/** Payments with a date are filed by it, a month or so to a mark, since the newest of them need not be the nearest. */
const DATES_MS = 32 * 86_400_000;

function dateMarks({ recipient, agent, cents }: Bill, fromMs: number, toMs: number): Mark[] {
  const first = Math.floor(fromMs / DATES_MS);
  return Array.from({ length: Math.floor(toMs / DATES_MS) - first + 1 }, (_, nth) =>
    markOf(recipient, `dated ${first + nth}`, cents, agent),
  );
}

const repeatMarks = ({ recipient, agent, cents, repeats }: Bill): Mark[] =>
  repeats === undefined ? [] : [markOf(recipient, 'repeats', cents, repeats, agent)];

/** Stored data is filed by these, so a change to them needs a migration that files it again. */
export function marksOf(bill: Bill, state: BillState): Mark[] {
  if (state === 'freed') return [];
  const { payAtMs, invoice } = bill;
  const byAmount =
    payAtMs === undefined ? [amountMark(bill, invoice !== undefined)] : dateMarks(bill, payAtMs, payAtMs);
  const recent = state === 'rejected' ? [] : [...byAmount, ...repeatMarks(bill)];
  return [
    ...new Set([
      ...numberMarks(bill),
      ...documentMarks(bill),
      ...termMarks(bill, 'part', invoice?.parts),
      ...recent,
    ]),
  ];
}

/** The newest `limit` bills with this mark. */
export interface Search {
  readonly mark: Mark;
  readonly limit: number;
}

/** Far more than share a number by chance. */
export const SEARCH_LIMIT = 64;

/** Beside these, its evidence is searched for, and the payment that it repeats. */
export function searchesFor(bill: Bill): Search[] {
  const { invoice, repeatSpan } = bill;
  const newest = (limit: number, marks: readonly Mark[]): Search[] => marks.map((mark) => ({ mark, limit }));
  return [
    ...newest(SEARCH_LIMIT, [...numberMarks(bill), ...documentMarks(bill)]),
    // Numbers that are a part of this one, or that it is a part of. A year is a part of very many.
    ...newest(16, [...termMarks(bill, 'whole', invoice?.parts), ...termMarks(bill, 'part', invoice?.whole)]),
    // Two, since a replica's clock may file a repeat before the payment that it repeats.
    ...newest(2, [amountMark(bill, false), amountMark(bill, true), ...repeatMarks(bill)]),
    ...newest(SEARCH_LIMIT, repeatSpan ? dateMarks(bill, ...repeatSpan) : []),
  ];
}
