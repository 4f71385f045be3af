import { StringDecoder } from 'node:string_decoder';
import { FormatError } from './note.js';

/** Several times the largest event that a service can publish. */
export const MAX_LINE_CHARS = 16 * 1024 * 1024;

type Decode = (bytes: Buffer) => string;

/** Windows PowerShell saves redirected output as UTF-16. */
function decoderFor(start: Buffer): Decode {
  const mark = start.toString('hex', 0, 2);
  if (mark === '1f8b' || mark === '504b') throw new FormatError('is compressed; unpack it first');
  if (mark === 'fffe' || mark === 'feff') {
    const utf16 = new TextDecoder(mark === 'fffe' ? 'utf-16le' : 'utf-16be');
    return (bytes) => utf16.decode(bytes, { stream: true });
  }
  const utf8 = new StringDecoder('utf8');
  return (bytes) => utf8.write(bytes);
}

async function* decode(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncGenerator<string> {
  let start = Buffer.alloc(0);
  let decoder: Decode | undefined;
  for await (const chunk of chunks) {
    if (decoder) yield decoder(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength));
    else if ((start = Buffer.concat([start, chunk])).length >= 2) yield (decoder = decoderFor(start))(start);
  }
  if (!decoder) yield start.toString();
}

/**
 * The lines of a file, trimmed of line endings, blanks and a byte-order mark. They come in batches, because
 * awaiting each line would cost as much as hashing it.
 */
export async function* readLines(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<string[]> {
  let rest = '';
  let afterReturn = false;
  for await (const decoded of decode(chunks)) {
    if (decoded === '') continue;
    const text: string = afterReturn && decoded.startsWith('\n') ? decoded.slice(1) : decoded;
    afterReturn = text.endsWith('\r');
    const lines = text.includes('\r') ? text.split(/\r\n?|\n/) : text.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    if (rest.length > MAX_LINE_CHARS)
      throw new FormatError(`has a line of more than ${MAX_LINE_CHARS} characters, which no ledger writes`);
    if (lines.length > 0) yield lines.map((line) => line.trim());
  }
  if (rest !== '') yield [rest.trim()];
}
