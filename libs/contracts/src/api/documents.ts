import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { Amount, Instant } from '../values.js';

export const DOCUMENT_TOO_LARGE = `The file is larger than ${LIMITS.documentBytes / 2 ** 20} MiB. Add the invoice by itself.`;

export const DOCUMENT_TYPES = [
  'application/pdf',
  'application/xml',
  'message/rfc822',
  'text/html',
  'text/plain',
  'image/png',
  'image/jpeg',
  'image/tiff',
] as const;

/** The same bytes are one document, whoever adds them. */
export const documentIdOf = (sha256: string): string => `doc-${sha256.slice(0, 40)}`;

export const Invoice = z.object({
  number: z.string(),
  kind: z.enum(['invoice', 'credit_note']),
  typeCode: z.string().nullable().describe('Of UNTDID 1001, such as "380".'),
  currency: z.string(),
  amountDue: Amount.describe('After prepayments. It may be zero or negative.'),
  total: Amount.nullable().describe('With tax, before prepayments.'),
  dueDate: z.string().nullable().describe('A day, such as "2027-03-01".'),
  seller: z.string(),
  tradingName: z.string().optional(),
  sellerEmails: z.array(z.string()),
  payTo: z
    .string()
    .optional()
    .describe('Who is to be paid, where the invoice names somebody beside the seller.'),
  paymentMeans: z.array(z.string()).describe('Codes of UNTDID 4461, such as "58" for a SEPA transfer.'),
});
export type Invoice = z.infer<typeof Invoice>;

/** What Outlay read in a file, but for its text. */
export const DocumentContent = z.object({
  mediaType: z.enum(DOCUMENT_TYPES),
  invoice: Invoice.nullable().describe('Null unless the file is, or holds, a UBL or CII invoice.'),
  hasText: z.boolean(),
  hidesTotal: z.boolean().describe("It is a PDF whose visible text lacks its XML's total."),
  paypalAddresses: z
    .array(z.string())
    .describe('Those that it asks to be paid at. Outlay never pays to them.'),
  attachedIds: z.array(z.string()).describe('For an e-mail: the ids that its PDFs would have as documents.'),
  notices: z.array(z.string()),
});
export type DocumentContent = z.infer<typeof DocumentContent>;

/** What stands for a document in a decision. */
export const DocumentReference = z.object({ id: z.string(), sha256: z.string() });
export type DocumentReference = z.infer<typeof DocumentReference>;

export const Document = DocumentReference.extend({
  ...DocumentContent.shape,
  sizeBytes: z.int(),
  addedAt: Instant,
  text: z.string().describe('What the evidence rule reads. It is empty for an e-invoice in XML.'),
});
export type Document = z.infer<typeof Document>;

/** A document that a payment rests on. */
export const PaymentDocument = DocumentReference.extend({
  content: DocumentContent.extend({ sizeBytes: z.int(), text: z.string() })
    .nullable()
    .describe('Null once it has been erased.'),
});
export type PaymentDocument = z.infer<typeof PaymentDocument>;
