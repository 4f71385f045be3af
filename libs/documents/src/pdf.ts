// PDF.js uses what only the newest Node has. It is loaded on the reading thread alone, so nothing else is patched.
import 'core-js/actual/index.js';
import { getDocumentProxy } from 'unpdf';
import { LIMITS } from '#contracts';
import { Unreadable } from './unreadable.js';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

export interface PdfContent {
  readonly text: string;
  readonly xmlFiles: readonly { readonly name: string; readonly bytes: Buffer }[];
}

/** In points. Nobody reads smaller letters. */
const SMALLEST_LETTER = 2;
/** PDF.js reads what it can of a download that was cut off. Some programs pad a file after its end. */
const isWhole = (bytes: Buffer): boolean => bytes.subarray(-8_192).includes('%%EOF');

async function textOf(pdf: Pdf): Promise<string> {
  let text = '';
  for (let number = 1; number <= pdf.numPages; number++) {
    const page = await pdf.getPage(number);
    for (const item of (await page.getTextContent()).items) {
      if (!('str' in item)) continue;
      const [, , slant = 0, height = 0] = item.transform as number[];
      const size = Math.hypot(slant, height);
      // Figures in two columns must not be read as one number.
      if (item.str.trim() === '') text += item.width > size ? '\t' : item.str;
      else if (size * page.userUnit >= SMALLEST_LETTER) text += item.str;
      if (item.hasEOL) text += '\n';
    }
    text += '\n';
    page.cleanup();
  }
  return text;
}

/** No other attachment is unpacked. */
async function xmlFilesOf(pdf: Pdf): Promise<PdfContent['xmlFiles']> {
  const files = [];
  for (const [id, { filename: name }] of (await pdf.getAttachments()) ?? []) {
    if (!/\.xml$/i.test(name)) continue;
    const content = (await pdf.getAttachmentContent(id)) ?? new Uint8Array();
    if (content.length > LIMITS.documentBytes)
      throw new Unreadable('too_large', `An attachment unpacks to more than ${LIMITS.documentBytes} bytes.`);
    files.push({ name, bytes: Buffer.from(content) });
  }
  return files;
}

export async function readPdf(bytes: Buffer): Promise<PdfContent> {
  if (!isWhole(bytes)) throw new Unreadable('damaged', 'The PDF is cut off. Download it again.');
  let pdf: Pdf | undefined;
  try {
    // A copy, since PDF.js takes the buffer away.
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0, useSystemFonts: false });
    if (pdf.numPages > LIMITS.documentPages)
      throw new Unreadable('too_large', `The PDF has more than ${LIMITS.documentPages} pages.`);
    return { xmlFiles: await xmlFilesOf(pdf), text: await textOf(pdf) };
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    const { name, message } = error as Error;
    if (name === 'PasswordException')
      throw new Unreadable('encrypted', 'The PDF is encrypted with a password. Add a copy that has none.');
    throw new Unreadable('damaged', `The PDF is damaged: ${message.slice(0, 200)}`);
  } finally {
    await pdf?.loadingTask.destroy();
  }
}
