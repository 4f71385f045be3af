import { hash } from 'node:crypto';
import { documentIdOf, type Invoice } from '#contracts';
import { toCents } from '#money';
import { showsAmount } from '#spending';
import { decode } from '#text';
import { invoiceOf } from './invoice.js';
import { htmlText, readMail } from './mail.js';
import { mediaTypeOf, type MediaType } from './media-type.js';
import { paypalAddressesIn } from './paypal-addresses.js';
import { inAttachment, Unreadable } from './unreadable.js';
import { readXml } from './xml.js';

/** What a file, or an attachment, holds. */
interface Part {
  readonly text: string;
  readonly invoices: readonly Invoice[];
  readonly paypalAddresses: readonly string[];
  readonly hidesTotal?: boolean;
  /** Of the PDFs that an e-mail has attached. */
  readonly pdfIds?: readonly string[];
  readonly notices?: readonly string[];
}

/** Factur-X, ZUGFeRD and XRechnung give the invoice one of these names. Any other file may only support it. */
const INVOICE_FILE = /^(factur-x|zugferd-invoice|xrechnung)\.xml$/i;
const MAILS_IN_MAILS = 4;
const MAY_BE_BILL = /\.(pdf|xml|eml)$/i;

const textPart = (text: string): Part => ({ text, invoices: [], paypalAddresses: paypalAddressesIn(text) });

function xmlPart(bytes: Buffer): Part {
  const written = readXml(bytes);
  if (!written)
    return {
      ...textPart(decode(bytes)),
      notices: ['Its XML is no UBL or CII invoice, so it is read as text.'],
    };
  const [notes = [], accounts] = [written.values.get('note'), written.values.get('account')];
  return {
    text: '',
    invoices: [invoiceOf(written)],
    paypalAddresses: paypalAddressesIn(notes.join('\n'), accounts),
    notices: written.values.has('attachment') ? ['The files that its XML holds were not read.'] : [],
  };
}

/** The total will do for the amount due, if that is less. */
function showsTotal(text: string, { amountDue, total }: Invoice): boolean {
  const [due, whole] = [toCents(amountDue), toCents(total ?? amountDue)];
  return showsAmount(text, due < 0n ? -due : due) || (due < whole && showsAmount(text, whole));
}

async function pdfPart(bytes: Buffer): Promise<Part> {
  const { text, xmlFiles } = await (await import('./pdf.js')).readPdf(bytes);
  const named = xmlFiles.filter(({ name }) => INVOICE_FILE.test(name));
  const parts: Part[] = [];
  for (const file of named.length > 0 ? named : xmlFiles)
    parts.push(await inAttachment(file.name, () => xmlPart(file.bytes)));
  const own = parts.filter(({ invoices }) => invoices.length > 0);
  if (named.length > 0 && own.length === 0)
    throw new Unreadable('damaged', `Its attachment ${named[0]?.name} holds no UBL or CII invoice.`);
  const whole = joined([textPart(text), ...own]);
  return { ...whole, hidesTotal: whole.invoices.some((invoice) => !showsTotal(text, invoice)) };
}

const unread = (notice: string): Part => ({ ...textPart(''), notices: [notice] });

async function attachedPart(name: string, bytes: Buffer, depth: number): Promise<Part> {
  const type = /\.svg$/i.test(name) ? undefined : mediaTypeOf(bytes);
  const part = type ? await partOf(type, bytes, depth) : textPart('');
  const pdfIds = type === 'application/pdf' ? [documentIdOf(hash('sha256', bytes))] : part.pdfIds;
  if (part.text.trim() !== '' || part.invoices.length > 0) return { ...part, pdfIds };
  return {
    ...unread(`Its attachment ${JSON.stringify(name.slice(0, 100))} has no text that Outlay reads.`),
    pdfIds,
  };
}

async function mailPart(bytes: Buffer, depth: number): Promise<Part> {
  if (depth > MAILS_IN_MAILS)
    throw new Unreadable('too_large', `E-mails are attached to each other more than ${MAILS_IN_MAILS} deep.`);
  const { text, otherText, attachments } = await readMail(bytes);
  const parts: Part[] = [];
  let refusal: Unreadable | undefined;
  for (const { name, bytes: content } of attachments) {
    try {
      parts.push(await inAttachment(name, () => attachedPart(name, content, depth + 1)));
    } catch (error) {
      if (!(error instanceof Unreadable) || error.reason === 'too_large' || error.reason === 'ambiguous')
        throw error;
      if (MAY_BE_BILL.test(name)) refusal ??= error;
      parts.push(unread(error.message));
    }
  }
  // Locked terms beside a bill do no harm, but an e-mail's own words must not stand in for its bill.
  if (
    refusal &&
    !parts.some(({ invoices, pdfIds, text }) => invoices.length > 0 || (pdfIds?.length && text !== ''))
  )
    throw refusal;
  const whole = joined([textPart(text), { ...textPart(otherText), text: '' }, ...parts]);
  // A PDF that has the number of the XML beside it is what people read of that invoice.
  const differs = (invoice: Invoice): boolean => {
    const shown = parts.filter((part) => part.pdfIds?.length && part.text.includes(invoice.number));
    return shown.length > 0 && !shown.some((part) => showsTotal(part.text, invoice));
  };
  return { ...whole, hidesTotal: whole.hidesTotal || whole.invoices.some(differs) };
}

function joined(parts: readonly Part[]): Part {
  return {
    text: parts.flatMap(({ text }) => text || []).join('\n\n'),
    invoices: parts.flatMap(({ invoices }) => invoices),
    paypalAddresses: [...new Set(parts.flatMap(({ paypalAddresses }) => paypalAddresses))],
    hidesTotal: parts.some(({ hidesTotal }) => hidesTotal),
    pdfIds: parts.flatMap(({ pdfIds = [] }) => pdfIds),
    notices: parts.flatMap(({ notices = [] }) => notices),
  };
}

export async function partOf(type: MediaType, bytes: Buffer, depth: number): Promise<Part> {
  switch (type) {
    case 'application/pdf':
      return pdfPart(bytes);
    case 'application/xml':
      return xmlPart(bytes);
    case 'message/rfc822':
      return mailPart(bytes, depth);
    case 'text/html':
      return textPart(htmlText(decode(bytes)));
    case 'text/plain':
      return textPart(decode(bytes));
    default:
      return textPart('');
  }
}
