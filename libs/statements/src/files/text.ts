import { isUtf8 } from 'node:buffer';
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

/** 0x80 to 0x9F. Some versions of Node decode Windows-1252 as Latin-1, which lacks these. */
const WINDOWS_1252 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Lines are judged one by one, since the first letter that tells the two encodings apart can come anywhere. */
function fromEightBits(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString('latin1').replace(/[\x80-\xff][^\r\n]*/g, (rest) => {
    const raw = Buffer.from(rest, 'latin1');
    if (isUtf8(raw)) return raw.toString();
    return rest.replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
  });
}

/** Takes the next bytes, or none at the end. */
type Decode = (bytes?: Buffer) => string;

function eightBitDecoder(): Decode {
  let held: Buffer = Buffer.alloc(0);
  return (next) => {
    if (!next) return fromEightBits(held);
    const bytes = Buffer.concat([held, next]);
    const cut = bytes.findLastIndex((byte) => byte < 0x80) + 1 || bytes.length;
    held = bytes.subarray(cut);
    return fromEightBits(bytes.subarray(0, cut));
  };
}

function utf16Of(head: Buffer): string | undefined {
  const [first, second, third, fourth] = head;
  if ((first === 0xff && second === 0xfe) || (first && second === 0 && third && fourth === 0))
    return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second && third === 0 && fourth))
    return 'utf-16be';
  return undefined;
}

function decoderFor(head: Buffer): Decode {
  const start = head.toString('latin1', 0, 512);
  const foreign = FOREIGN_FILES.find(([pattern]) => pattern.test(start));
  if (foreign) throw new UnusableStatement(foreign[1]);
  const encoding = utf16Of(head);
  const text = encoding ? new TextDecoder(encoding).decode(head.subarray(0, 64)) : start;
  // A name can hold a stray NUL. A binary file holds many.
  if (text.split('\0').length > 3)
    throw new UnusableStatement(
      `This is not text in UTF-8, UTF-16 or Windows-1252, a zip or a workbook. ${USE_CSV}`,
    );
  if (!encoding) return eightBitDecoder();
  const decoder = new TextDecoder(encoding);
  return (bytes) => decoder.decode(bytes, { stream: bytes !== undefined });
}

async function* decoded(bytes: Bytes): AsyncGenerator<string> {
  let head = Buffer.alloc(0);
  let decode: Decode | undefined;
  for await (const chunk of bytes) {
    if (decode) yield decode(chunk);
    else if ((head = Buffer.concat([head, chunk])).length >= HEAD_BYTES)
      yield (decode = decoderFor(head))(head);
  }
  if (decode) yield decode();
  else yield (decode = decoderFor(head))(head) + decode();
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
