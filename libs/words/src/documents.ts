import type { DocumentContent, Invoice, Payment, PaymentDocument, Trace } from '#contracts';
import { money } from './figures.js';

/** What a payment says, to set beside its document. */
export interface Proposed {
  readonly amount: string;
  readonly currency: string;
  readonly invoice?: string | undefined;
  readonly payeeName?: string | undefined;
  readonly account?: string | undefined;
  readonly payAt?: string | undefined;
}

export type ComparedField = readonly [label: string, inDocument: string, proposed: string];

const KINDS: Readonly<Record<DocumentContent['mediaType'], readonly [name: string, ending: string]>> = {
  'application/pdf': ['PDF', 'pdf'],
  'application/xml': ['XML', 'xml'],
  'message/rfc822': ['E-mail', 'eml'],
  'text/html': ['Web page', 'html'],
  'text/plain': ['Text', 'txt'],
  'image/png': ['Image', 'png'],
  'image/jpeg': ['Image', 'jpg'],
  'image/tiff': ['Image', 'tiff'],
};

export const documentName = ({ mediaType, invoice }: DocumentContent): string =>
  `${KINDS[mediaType][0]}${invoice ? ' with an e-invoice' : ''}`;

export const documentFileName = (id: string, { mediaType }: DocumentContent): string =>
  `${id}.${KINDS[mediaType][1]}`;

/** Of UNTDID 4461. */
const MEANS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'bank transfer': ['30', '31', '42', '58'],
    'direct debit': ['49', '59'],
    card: ['48', '54', '55'],
    'online service': ['68'],
    cash: ['10'],
    cheque: ['20'],
    'not stated': ['1'],
  }).flatMap(([name, codes]) => codes.map((code) => [code, name])),
);

function invoiceFields(invoice: Invoice, proposed: Proposed | undefined): ComparedField[] {
  const { number, kind, seller, currency, amountDue, total, dueDate, payTo, paymentMeans } = invoice;
  const means = [...new Set(paymentMeans.map((code) => MEANS.get(code) ?? `code ${code}`))];
  return [
    [kind === 'credit_note' ? 'Credit note' : 'Invoice', number, proposed?.invoice ?? ''],
    ['Seller', seller, proposed?.payeeName ?? ''],
    ['To be paid to', payTo ?? '', ''],
    ['Total', total === null || total === amountDue ? '' : money(total, currency), ''],
    ['Amount due', money(amountDue, currency), proposed ? money(proposed.amount, proposed.currency) : ''],
    ['Due date', dueDate ?? '', proposed ? (proposed.payAt ?? 'At once') : ''],
    ['Means of payment', means.join(', '), proposed ? 'PayPal' : ''],
  ];
}

/** The fields that a document states, each beside the payment's. */
export function comparedFields(
  { invoice, paypalAddresses }: DocumentContent,
  proposed?: Proposed,
): ComparedField[] {
  const address: ComparedField = [
    'PayPal address',
    paypalAddresses.join(', '),
    proposed ? (proposed.account ?? "The payee's account") : '',
  ];
  return [...(invoice ? invoiceFields(invoice, proposed) : []), address].filter(
    ([, stated]) => stated !== '',
  );
}

export const proposedIn = ({ decision }: Trace): Proposed | undefined =>
  decision
    ? {
        ...decision.proposal,
        payeeName: decision.instruction?.payeeName ?? decision.proposal.payee,
        account: decision.instruction?.account,
        payAt: decision.payAt,
      }
    : undefined;

/** A check has only their hashes, as has a payment while `mandate-policy` is down. */
export const documentsIn = ({ documents, decision }: Trace): PaymentDocument[] =>
  documents ?? decision?.documents?.map((each) => ({ ...each, content: null })) ?? [];

export const describeRemainder = ({
  invoiceTotal,
  invoiceRemaining,
  currency,
}: Payment): string | undefined =>
  invoiceTotal &&
  invoiceRemaining &&
  `${money(invoiceRemaining, currency)} of ${money(invoiceTotal, currency)}`;

export const describeInstalment = ({ decision }: Trace): string | undefined =>
  decision?.instalment &&
  `${money(decision.instalment.total, decision.proposal.currency)}, of which other payments had taken ${money(decision.instalment.earlier, decision.proposal.currency)}`;

export const DOCUMENT_GONE = 'The file is not at hand, and may have been erased. The ledger keeps its hash.';
