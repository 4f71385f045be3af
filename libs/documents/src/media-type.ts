import type { DocumentContent } from '#contracts';
import { decode } from '#text';

export type MediaType = DocumentContent['mediaType'];

const IMAGES: readonly [MediaType, string][] = [
  ['image/png', '\x89PNG'],
  ['image/jpeg', '\xff\xd8\xff'],
  ['image/tiff', 'II*\0'],
  ['image/tiff', 'MM\0*'],
];
/** Headers, of which one is what only a mail has. A mailbox puts a line of its own before them. */
const HEADERS = /^(?:From .*\r?\n)?[!-9;-~]+:/;
const OF_A_MAIL =
  /^(?:from: .*@|(?:mime-version|received|message-id|return-path|delivered-to|dkim-signature):)/im;
const HTML =
  /^(?:<\?xml[^>]*>\s*)?(?:<!--[^]*?-->\s*)*<(?:!doctype html|html|head|body|meta|div|table|p|h1)[\s>]/i;
/** Text has none of these but for tabs, line ends and page breaks. */
const CONTROL = /[^\P{Cc}\t\n\v\f\r\x1b\x7f-\x9f]/u;

/** By the first bytes, since an agent's label for a file is no more to be trusted than its reading of it. */
export function mediaTypeOf(bytes: Buffer): MediaType | undefined {
  const start = bytes.toString('latin1', 0, 1_024);
  const image = IMAGES.find(([, mark]) => start.startsWith(mark));
  if (image) return image[0];
  const text = decode(bytes.subarray(0, 4_096)).trimStart();
  if (HEADERS.test(text) && OF_A_MAIL.test(text.split(/\r?\n\r?\n/)[0] ?? '')) return 'message/rfc822';
  if (start.includes('%PDF-') && !start.startsWith('PK')) return 'application/pdf';
  if (CONTROL.test(text)) return undefined;
  if (HTML.test(text)) return 'text/html';
  return text.startsWith('<') ? 'application/xml' : 'text/plain';
}
