import type { Document, EventData, Invoice } from '#contracts';
import { formatAmount, toCents } from '#money';
import { sha256Hex } from '#signing';
import { wordsOf } from '../evidence/names.js';
import { readInvoiceNumber } from './invoice-number.js';

/** What a decision records of a document, and all that bills are compared by. */
export type RecordedDocument = NonNullable<EventData<'payment.held'>['documents']>[number];
export type BillDocument = Omit<RecordedDocument, 'sha256'>;

interface WithDocuments {
  readonly documents?: readonly BillDocument[] | undefined;
}

/** The same for every rendering. One whose number stands for "none" is told from others by its amount and its date. */
function keyOf({ seller, number, amountDue, dueDate }: Invoice): string {
  const identity = readInvoiceNumber(number)?.key ?? `${amountDue} ${dueDate}`;
  return sha256Hex(`${wordsOf(seller).trim()}\n${identity}`).slice(0, 32);
}

export function recordOfDocument({ id, sha256, invoice, attachedIds }: Document): RecordedDocument {
  const prepaid = invoice?.total ? toCents(invoice.total) - toCents(invoice.amountDue) : 0n;
  return {
    id,
    sha256,
    invoiceKey: invoice ? keyOf(invoice) : undefined,
    prepaid: invoice && prepaid > 0n ? formatAmount(prepaid, invoice.currency) : undefined,
    attachedIds: attachedIds.length > 0 ? attachedIds : undefined,
  };
}

export const eInvoiceOf = ({ documents }: WithDocuments): BillDocument | undefined =>
  documents?.find(({ invoiceKey }) => invoiceKey !== undefined);

export const isSameEInvoice = (a: WithDocuments, b: WithDocuments, by: 'id' | 'invoiceKey'): boolean =>
  eInvoiceOf(a) !== undefined && eInvoiceOf(a)?.[by] === eInvoiceOf(b)?.[by];

/** The files that say which bill it is, with the PDFs in its e-mails. Beside an e-invoice, any other only supports it. */
export function filesOf(bill: WithDocuments): string[] {
  const eInvoice = eInvoiceOf(bill);
  return (eInvoice ? [eInvoice] : (bill.documents ?? [])).flatMap(({ id, attachedIds = [] }) => [
    id,
    ...attachedIds,
  ]);
}

export const haveSameDocuments = (
  { documents: a = [] }: WithDocuments,
  { documents: b = [] }: WithDocuments,
): boolean => a.length > 0 && a.length === b.length && a.every(({ id }) => b.some((each) => each.id === id));
