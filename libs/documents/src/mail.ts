import iconv from 'iconv-lite';
import PostalMime from 'postal-mime';
import { LIMITS } from '#contracts';
import { readableText } from '#spending';
import { Unreadable } from './unreadable.js';

export interface MailContent {
  readonly text: string;
  /** The plain part beside the HTML. */
  readonly otherText: string;
  readonly attachments: readonly { readonly name: string; readonly bytes: Buffer }[];
}

const ENCRYPTED = /^multipart\/encrypted|pkcs7-mime(?!.*signed-data)/is;

/** Node 20 decodes windows-1252 as Latin-1, which has control characters in the place of € and others. */
const asWindows1252 = (text: string): string =>
  text.replace(/[\x80-\x9f]+/g, (run) => iconv.decode(Buffer.from(run, 'latin1'), 'win1252'));

export function htmlText(html: string): string {
  const text = readableText(html);
  if (text === undefined) throw new Unreadable('too_large', 'Its HTML is nested too deeply.');
  return text;
}

export async function readMail(bytes: Buffer): Promise<MailContent> {
  const options = { maxNestingDepth: LIMITS.documentDepth, maxPartCount: LIMITS.mailParts };
  const mail = await PostalMime.parse(bytes, options).catch(({ code, message }: NodeJS.ErrnoException) => {
    throw new Unreadable(
      code?.startsWith('EMAX') ? 'too_large' : 'damaged',
      `The e-mail cannot be read: ${message}.`,
    );
  });
  const { headers, from, subject, text = '', html = '' } = mail;
  if (headers.some(({ key, value }) => key === 'content-type' && ENCRYPTED.test(value)))
    throw new Unreadable('encrypted', 'The e-mail is encrypted. Add a decrypted copy, or its attachment.');
  const head = `From: ${from?.name ?? ''} (${from?.address ?? ''})\nSubject: ${subject ?? ''}`;
  return {
    // A person sees the HTML, and the other part often says only that there is one.
    text: asWindows1252(`${head}\n\n${html ? htmlText(html) : text}`),
    otherText: html ? text : '',
    attachments: mail.attachments.map(({ filename, content }) => ({
      name: filename ?? 'without a name',
      bytes: Buffer.from(content as ArrayBuffer),
    })),
  };
}
