import { decodeStream, type CodePage } from '#text';
import { UnusableStatement } from '../statement.js';
import type { Bytes } from './table.js';

const HEAD_BYTES = 32 * 1024;
const USE_CSV = 'Download the activity or statement from PayPal as CSV.';

const FOREIGN_FILES: readonly (readonly [RegExp, string])[] = [
  [/^%PDF-/, `This is a PDF, which cannot be read. ${USE_CSV}`],
  [
    /^\xd0\xcf\x11\xe0/,
    'This is an old Excel file (.xls) or a workbook with a password. Save it as .xlsx or CSV, without a password.',
  ],
  [/^(PK\x03\x04|\x1f\x8b|7z\xbc\xaf|Rar!|BZh\d|\xfd7zXZ)/, 'This archive cannot be read. Unpack it first.'],
  [/^(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)/i, `This is a web page or XML. ${USE_CSV}`],
  [/^(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*\{)/, `This is JSON. ${USE_CSV}`],
  [/^(!Type:|!TRNS|OFXHEADER)/, `This is a Quicken or QuickBooks file. ${USE_CSV}`],
];

/** Windows saves a file in the code page of its language. Each is known by the bytes of a heading: Waluta, or 日期. */
const CODE_PAGES: readonly (readonly [RegExp, CodePage])[] = [
  [/\bWaluta\b/, 'windows-1250'],
  [/(^|[",;\t|])\xc8\xd5\xc6\xda/m, 'gbk'],
  [/(^|[",;\t|])\xa4\xe9\xb4\xc1/m, 'big5'],
];

const codePageOf = (head: string): CodePage =>
  CODE_PAGES.find(([heading]) => heading.test(head))?.[1] ?? 'windows-1252';

/** The same bytes, with a first piece that is long enough to hold the header. */
async function* withLongHead(bytes: Bytes): AsyncGenerator<Buffer, void> {
  let head: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of bytes) {
    if (!head) yield chunk;
    else if ((head = Buffer.concat([head, chunk])).length >= HEAD_BYTES) {
      yield head;
      head = undefined;
    }
  }
  if (head) yield head;
}

async function* decoded(bytes: Bytes): AsyncGenerator<string> {
  const pieces = withLongHead(bytes);
  try {
    const head = (await pieces.next()).value ?? Buffer.alloc(0);
    const start = head.toString('latin1', 0, HEAD_BYTES);
    const foreign = FOREIGN_FILES.find(([pattern]) => pattern.test(start));
    if (foreign) throw new UnusableStatement(foreign[1]);
    const all = async function* (): Bytes {
      yield head;
      yield* pieces;
    };
    let isFirst = true;
    for await (const text of decodeStream(all(), codePageOf(start))) {
      // A name can hold a stray NUL. A binary file holds many.
      if (isFirst && text.slice(0, 512).split('\0').length > 3)
        throw new UnusableStatement(`This is not text, a zip or a workbook. ${USE_CSV}`);
      isFirst = false;
      yield text;
    }
  } finally {
    await pieces.return();
  }
}

/** The text, without byte-order marks and with `\n` for every line end. The first piece is long enough to hold the header. */
export async function* textOf(bytes: Bytes): AsyncGenerator<string> {
  let held = '';
  for await (const piece of decoded(bytes)) {
    const text = held + piece;
    held = /\r{1,2}$/.exec(text.slice(-2))?.[0] ?? '';
    yield text
      .slice(0, text.length - held.length)
      .replace(/\r\r?\n|\r/g, '\n')
      .replaceAll('\ufeff', '');
  }
  if (held !== '') yield '\n';
}
