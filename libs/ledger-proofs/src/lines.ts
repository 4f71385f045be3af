import { decodeStream } from '#text';
import { FormatError } from './note.js';

/** Several times the largest event that a service can publish. */
export const MAX_LINE_CHARS = 16 * 1024 * 1024;

/** The first bytes of a gzip and of a zip, read as UTF-8. */
const COMPRESSED = ['\x1f\ufffd', 'PK'];

/**
 * The lines of a file, trimmed of line endings, blanks and a byte-order mark. They come in batches, because
 * awaiting each line would cost as much as hashing it.
 */
export async function* readLines(
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): AsyncGenerator<string[]> {
  let rest = '';
  let afterReturn = false;
  let isFirst = true;
  // No code page is tried: a byte that is not Unicode must spoil its record, and not be read as some letter.
  for await (const decoded of decodeStream(chunks)) {
    if (decoded === '') continue;
    if (isFirst && COMPRESSED.includes(decoded.slice(0, 2)))
      throw new FormatError('is compressed; unpack it first');
    isFirst = false;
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
