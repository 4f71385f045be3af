import { isDeepStrictEqual } from 'node:util';
import { LIMITS, type DocumentContent, type Invoice } from '#contracts';
import { toCents } from '#money';
import { showsAmount } from '#spending';
import { decode } from '#text';
import { invoiceOf } from './invoice.js';
import { htmlText, readMail } from './mail.js';
import { mediaTypeOf, type MediaType } from './media-type.js';
import { MOST_ADDRESSES, paypalAddressesIn } from './paypal-addresses.js';
import { inAttachment, Unreadable } from './unreadable.js';
import { readXml } from './xml.js';

/** What a file, or an attachment, holds. */
interface Part {
  readonly text: string;
  readonly invoices: readonly Invoice[];
  readonly paypalAddresses: readonly string[];
  readonly hidesTotal?: boolean;
  readonly notices?: readonly string[];
}

/** Factur-X, ZUGFeRD and XRechnung give the invoice one of these names. Any other file may only support it. */
const INVOICE_FILE = /^(factur-x|zugferd-invoice|xrechnung)\.xml$/i;
const MAILS_IN_MAILS = 4;
const LISTED_NOTICES = 10;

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

async function mailPart(bytes: Buffer, depth: number): Promise<Part> {
  if (depth > MAILS_IN_MAILS)
    throw new Unreadable('too_large', `E-mails are attached to each other more than ${MAILS_IN_MAILS} deep.`);
  const { text, attachments } = await readMail(bytes);
  const parts = [textPart(text)];
  for (const { name, bytes: content } of attachments) {
    const type = mediaTypeOf(content);
    const part = type ? await inAttachment(name, () => partOf(type, content, depth + 1)) : textPart('');
    const isRead = part.text.trim() !== '' || part.invoices.length > 0;
    const unread = `Its attachment ${JSON.stringify(name.slice(0, 100))} has no text that Outlay reads.`;
    parts.push(isRead ? part : { ...part, notices: [unread] });
  }
  return joined(parts);
}

function joined(parts: readonly Part[]): Part {
  return {
    text: parts.flatMap(({ text }) => text || []).join('\n\n'),
    invoices: parts.flatMap(({ invoices }) => invoices),
    paypalAddresses: [...new Set(parts.flatMap(({ paypalAddresses }) => paypalAddresses))],
    hidesTotal: parts.some(({ hidesTotal }) => hidesTotal),
    notices: parts.flatMap(({ notices = [] }) => notices),
  };
}

async function partOf(type: MediaType, bytes: Buffer, depth: number): Promise<Part> {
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

/** An invoice often comes twice in one e-mail: in its PDF, and beside it. Whichever says more of its payment counts. */
function onlyInvoice([first, ...others]: readonly Invoice[]): Invoice | null {
  if (!first) return null;
  const identity = ({ number, kind, currency, amountDue, seller }: Invoice): string[] => [
    number,
    kind,
    currency,
    amountDue,
    seller,
  ];
  if (!others.every((each) => isDeepStrictEqual(identity(each), identity(first))))
    throw new Unreadable('ambiguous', 'It holds several invoices that differ. Add each by itself.');
  return others.reduce(
    (all, each) => ({
      ...all,
      dueDate: all.dueDate ?? each.dueDate,
      payTo: all.payTo ?? each.payTo,
      paymentMeans: [...new Set([...all.paymentMeans, ...each.paymentMeans])],
    }),
    first,
  );
}

/** A bill names its parties at the start and its total at the end. */
function shortened(text: string): string {
  const [bytes, half] = [Buffer.from(text), LIMITS.documentTextBytes / 2 - 8];
  if (bytes.length <= LIMITS.documentTextBytes) return text;
  return [bytes.subarray(0, half), bytes.subarray(-half)].map(String).join('\n…\n');
}

/** It throws `Unreadable`. A file decides how long this takes, so call it on a thread with limits. */
export async function readDocument(bytes: Buffer): Promise<DocumentContent & { text: string }> {
  const mediaType = mediaTypeOf(bytes);
  if (!mediaType)
    throw new Unreadable(
      'unsupported',
      'Outlay reads PDF, XML, e-mail (.eml), HTML and text, and this is none of them. Unpack or convert it.',
    );
  const part = await partOf(mediaType, bytes, 0);
  const invoice = onlyInvoice(part.invoices);
  const whole = part.text.replaceAll('\0', '').toWellFormed().trim();
  const text = shortened(whole);
  const notices = [
    ...(text === '' && !invoice
      ? ['It has no text. It may be a scan, and Outlay does not read images.']
      : []),
    ...(text === whole ? [] : ['Its text is long, so only the start and the end of it count as evidence.']),
    ...(part.hidesTotal ? ["The PDF's visible text does not show the total that its XML states."] : []),
    ...(part.notices ?? []).slice(0, LISTED_NOTICES),
  ];
  const paypalAddresses = part.paypalAddresses.slice(0, MOST_ADDRESSES);
  return {
    mediaType,
    invoice,
    hasText: text !== '',
    hidesTotal: part.hidesTotal === true,
    paypalAddresses,
    notices,
    text,
  };
}
