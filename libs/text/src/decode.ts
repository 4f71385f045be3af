import { isAscii } from 'node:buffer';
import iconv from 'iconv-lite';

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const SAMPLE_BYTES = 4 * 1024;
const ENCODINGS = ['utf-8', 'cp932', 'windows-1250', 'windows-1252'];

/** The detector is large, so it is loaded on first use. */
async function guessEncoding(sample: Buffer): Promise<string> {
  const { detect } = await import('jschardet');
  // A sample that began with "BM" or "MZ" would be taken for a picture or a program.
  return (
    detect(Buffer.concat([Buffer.from('\n'), sample]), { detectEncodings: ENCODINGS }).encoding ?? 'utf-8'
  );
}

const firstNonAscii = (bytes: Buffer): number =>
  isAscii(bytes) ? -1 : bytes.findIndex((byte) => byte > 0x7f);

/** By its mark, or by its zeros. iconv-lite finds the byte order. */
const isUtf16 = (bytes: Buffer): boolean => /^(fffe|feff|00..00|..00..00)/.test(bytes.toString('hex', 0, 4));

/** UTF-8 or UTF-16, without its byte-order mark. A byte that the encoding lacks becomes U+FFFD; none is dropped. */
export const decode = (bytes: Buffer): string => iconv.decode(bytes, isUtf16(bytes) ? 'utf-16' : 'utf-8');

async function decoderFor(bytes: Buffer, mayGuess: boolean): Promise<ReturnType<typeof iconv.getDecoder>> {
  if (isUtf16(bytes)) return iconv.getDecoder('utf-16');
  const start = firstNonAscii(bytes);
  const sample = bytes.subarray(Math.max(0, start - SAMPLE_BYTES / 2), start + SAMPLE_BYTES);
  return iconv.getDecoder(mayGuess && start >= 0 ? await guessEncoding(sample) : 'utf-8');
}

/**
 * As `decode`, piece by piece. With `mayGuess` it reads the code pages of Windows too. ASCII reads alike in all of them,
 * so the choice waits for the first other byte.
 */
export async function* decodeStream(chunks: Chunks, { mayGuess = false } = {}): AsyncGenerator<string> {
  let held: Buffer = Buffer.alloc(0);
  let decoder: ReturnType<typeof iconv.getDecoder> | undefined;
  for await (const chunk of chunks) {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    held = held.length === 0 ? bytes : Buffer.concat([held, bytes]);
    if (!decoder) {
      const start = firstNonAscii(held);
      if (held.length < start + SAMPLE_BYTES) continue;
      if (start >= 0 || isUtf16(held)) decoder = await decoderFor(held, mayGuess);
    }
    yield decoder?.write(held) ?? held.toString();
    held = Buffer.alloc(0);
  }
  decoder ??= await decoderFor(held, mayGuess);
  yield decoder.write(held) + (decoder.end() ?? '');
}
