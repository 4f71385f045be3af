import type { Concern, Document, Invoice, Payee, Proposal } from '#contracts';
import { centsRoundedUp, toCents } from '#money';
import { readInvoiceNumber } from '../bills/invoice-number.js';
import { firstOfEachReason } from '../concerns.js';
import { quoted, when, type CitedDocuments, type RuleBreach } from '../context.js';
import { recipientOfAccount } from '../recipient.js';
import { isSameName } from './companies.js';

export const INVOICE_REASONS: readonly string[] = [
  'credit_note',
  'nothing_due',
  'other_invoice',
  'other_currency',
  'other_seller',
  'over_amount_due',
  'other_total',
];

export const DOCUMENT_CONCERNS = [
  'other_account',
  'direct_debit',
  'paid_by_card',
  'total_not_shown',
  'other_recipient',
  'invoice_type',
] as const;

/** Of UNTDID 4461. */
const DIRECT_DEBITS = ['49', '59'];
const CARDS = ['48', '54', '55'];
/** The types of UNTDID 1001 that ask to be paid as they stand. 389 is written by the buyer, who pays it all the same. */
const PAYABLE_TYPES =
  '71 80 82 84 102 130 202 203 204 211 218 219 326 331 380 382 383 385 386 387 388 389 393 394 395 553 575 623 633 780 817 870 875 876 877 935'.split(
    ' ',
  );
/** In Germany, XML with too few fields to be the invoice has this type, and the PDF around it is the invoice. */
const BOOKING_AID = '751';
const DOUBTFUL_TYPES: Readonly<Record<string, string>> = {
  325: 'is pro forma, so the real one may follow under another number',
  384: 'corrects an earlier one, which may have been paid under another number',
};

const isAccountOf = ({ account }: Pick<Payee, 'account'>, address: string): boolean =>
  account !== undefined && recipientOfAccount(account) === recipientOfAccount(address);

const isSeller = (payee: Payee, { seller, tradingName = seller, sellerEmails }: Invoice): boolean =>
  [seller, tradingName].some((name) => isSameName(name, payee.name)) ||
  sellerEmails.some((email) => isAccountOf(payee, email));

const keyOf = (number: string | undefined): string | undefined => readInvoiceNumber(number)?.key;

/** What an e-invoice supplies, where a proposal leaves it out. */
export function termsOfInvoice({
  number,
  amountDue,
  kind,
}: Invoice): Pick<Proposal, 'invoice' | 'invoiceTotal'> {
  return {
    invoice: keyOf(number) === undefined ? undefined : number,
    invoiceTotal: kind === 'invoice' && toCents(amountDue) > 0n ? amountDue : undefined,
  };
}

/** Where a proposal is not for this e-invoice. `payee` is undefined if the mandate does not list it. */
export function invoiceBreaches(
  invoice: Invoice,
  proposal: Omit<Proposal, 'mandateId'>,
  payee: Payee | undefined,
): RuleBreach[] {
  const { number, kind, currency, amountDue } = invoice;
  const [dueCents, due] = [toCents(amountDue), `${amountDue} ${currency}`];
  if (kind === 'credit_note')
    return [
      {
        reason: 'credit_note',
        message: `The document is a credit note for ${due}, which you do not owe. Do not pay it.`,
      },
    ];
  if (dueCents <= 0n)
    return [
      {
        reason: 'nothing_due',
        message: `The invoice's amount due is ${due}, so nothing is owed. Do not pay it.`,
      },
    ];
  return [
    ...when(
      keyOf(proposal.invoice) !== keyOf(number),
      'other_invoice',
      () =>
        `The document is invoice ${quoted(number)}, not ${quoted(proposal.invoice)}. Leave invoice out, and pay one invoice at a time.`,
    ),
    ...when(
      proposal.currency !== currency,
      'other_currency',
      () =>
        `The invoice is in ${currency}, and Outlay converts nothing. Pay it under a mandate in ${currency}.`,
    ),
    ...when(
      payee !== undefined && !isSeller(payee, invoice),
      'other_seller',
      () => `The invoice's seller is not this payee, ${quoted(payee?.name)}. Pay it only to its seller.`,
    ),
    ...when(
      centsRoundedUp(proposal.amount) > dueCents,
      'over_amount_due',
      () => `The invoice's amount due is ${due}. Pay no more than that.`,
    ),
    ...when(
      centsRoundedUp(proposal.invoiceTotal ?? amountDue) !== dueCents,
      'other_total',
      () => `The invoice's amount due is ${due}, not ${proposal.invoiceTotal}. Leave invoiceTotal out.`,
    ),
  ];
}

const concernIf = (is: boolean, reason: (typeof DOCUMENT_CONCERNS)[number], message: string): Concern[] =>
  is ? [{ reason, message }] : [];

function invoiceConcerns(
  { typeCode, paymentMeans, payTo, amountDue, currency }: Invoice,
  { hasText, hidesTotal }: Document,
  payee: Payee,
): Concern[] {
  const names = (codes: readonly string[]): boolean => paymentMeans.some((code) => codes.includes(code));
  const isPayable = PAYABLE_TYPES.includes(typeCode ?? '') || (typeCode === BOOKING_AID && hasText);
  const doubt =
    (Object.hasOwn(DOUBTFUL_TYPES, typeCode ?? '') && DOUBTFUL_TYPES[typeCode ?? '']) ||
    `has the type ${quoted(typeCode ?? '')}, which is not known to ask for payment`;
  return [
    ...concernIf(
      names(DIRECT_DEBITS),
      'direct_debit',
      'The invoice says that it is collected by direct debit, so this may pay it twice.',
    ),
    ...concernIf(
      names(CARDS),
      'paid_by_card',
      'The invoice says that it was paid by card, so this may pay it twice.',
    ),
    ...concernIf(
      hidesTotal,
      'total_not_shown',
      `The PDF's XML asks for ${amountDue} ${currency}, which its visible text does not show.`,
    ),
    ...concernIf(
      payTo !== undefined && !isSameName(payTo, payee.name),
      'other_recipient',
      'The invoice says to pay somebody else than its seller.',
    ),
    ...concernIf(!isPayable, 'invoice_type', `The invoice ${doubt}.`),
  ];
}

export const otherAddressIn = (
  documents: readonly Document[],
  payee: Pick<Payee, 'account'>,
): string | undefined =>
  documents.flatMap(({ paypalAddresses }) => paypalAddresses).find((address) => !isAccountOf(payee, address));

/** What in its documents makes a payment wait for a person. Events hold these, so they quote no name or address from a file. */
export function documentConcerns(documents: CitedDocuments | undefined, payee: Payee): Concern[] {
  if (!documents) return [];
  const { found } = documents;
  const concerns = [
    // A refund goes back to where its capture came from, whatever anybody names.
    ...concernIf(
      otherAddressIn(found, payee) !== undefined && payee.rail !== 'refund',
      'other_account',
      `The document names another PayPal address, but this payment goes to the payee's account ${quoted(payee.account)}.`,
    ),
    ...found.flatMap((document) =>
      document.invoice ? invoiceConcerns(document.invoice, document, payee) : [],
    ),
  ];
  return firstOfEachReason(concerns);
}
