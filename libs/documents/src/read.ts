import { isDeepStrictEqual } from 'node:util';
import { LIMITS, type DocumentContent, type Invoice } from '#contracts';
import { mediaTypeOf } from './media-type.js';
import { partOf } from './parts.js';
import { MOST_ADDRESSES } from './paypal-addresses.js';
import { Unreadable } from './unreadable.js';

const LISTED = 10;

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
    ...(text === '' && !invoice ? ['It has no text that Outlay can read. It may be a scan.'] : []),
    ...(text === whole ? [] : ['Its text is long, so only the start and the end of it count as evidence.']),
    ...(part.hidesTotal ? ["The PDF's visible text does not show the total that its XML states."] : []),
    ...(part.notices ?? []).slice(0, LISTED),
  ];
  const paypalAddresses = part.paypalAddresses.slice(0, MOST_ADDRESSES);
  return {
    mediaType,
    invoice,
    hasText: text !== '',
    hidesTotal: part.hidesTotal === true,
    paypalAddresses,
    attachedIds: (part.pdfIds ?? []).slice(0, LISTED),
    notices,
    text,
  };
}
