import type { DocumentContent } from '#contracts';
import { decode } from '#text';
import { Unreadable } from './unreadable.js';

export type MediaType = DocumentContent['mediaType'];

const MARKS: readonly [MediaType, string][] = [
  ['application/pdf', '%PDF-'],
  ['image/png', '\x89PNG'],
  ['image/jpeg', '\xff\xd8\xff'],
  ['image/tiff', 'II*\0'],
  ['image/tiff', 'MM\0*'],
];
/** A mailbox puts a line of its own before the headers. */
const HEADERS = /^(?:From .*\r?\n)?[!-9;-~]+:/;
const OF_A_MAIL =
  /^(?:mime-version|received|message-id|return-path|delivered-to|dkim-signature|subject|content-type):/im;
const FORM_PART = /^--.*\r?\n(?:.+\r?\n)*?content-disposition: ?form-data/i;
const PROLOGUE = /^(?:<\?[^>]*>\s*|<!--(?:(?!-->)[^])*-->\s*)*/;
const HTML = /^<(?:!doctype html|html)[\s>]/i;
const XML = /^<(?:!doctype|[^<>]*\sxmlns[:=])/i;
const TAG = /^<[a-z][\w:.-]*[\s/>]/i;
/** Headers and comments can be this long. */
const HEAD_BYTES = 64 * 1024;
/** Text has none of these but for tabs, line ends and page breaks. */
const CONTROL = /[^\P{Cc}\t\n\v\f\r\x1b\x7f-\x9f]/u;

/** By the first bytes, since an agent's label for a file is no more to be trusted than its reading of it. */
export function mediaTypeOf(bytes: Buffer): MediaType | undefined {
  const start = bytes.toString('latin1', 0, 1_024);
  const marked = MARKS.find(([, mark]) => start.startsWith(mark));
  if (marked) return marked[0];
  const text = decode(bytes.subarray(0, HEAD_BYTES)).trimStart();
  if (HEADERS.test(text) && OF_A_MAIL.test(text.split(/\r?\n\r?\n/)[0] ?? '')) return 'message/rfc822';
  if (FORM_PART.test(start))
    throw new Unreadable(
      'unsupported',
      'It was sent as a form. Send the bytes of the file as the body, as with curl --data-binary @FILE.',
    );
  if (start.includes('%PDF-') && !start.startsWith('PK')) return 'application/pdf';
  if (CONTROL.test(text)) return undefined;
  const root = text.replace(PROLOGUE, '');
  if (HTML.test(root)) return 'text/html';
  if (text.startsWith('<?xml') || XML.test(root)) return 'application/xml';
  return TAG.test(root) ? 'text/html' : 'text/plain';
}
