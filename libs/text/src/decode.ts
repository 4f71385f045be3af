import { isAscii, isUtf8 } from 'node:buffer';
import { analyse } from 'chardet';
import iconv from 'iconv-lite';

/** How Windows saves text that is not Unicode. Without one, nothing but Unicode is read, so no byte is guessed at. */
export type CodePage = 'windows-1250' | 'windows-1252' | 'gbk' | 'big5';

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const UNICODE = ['UTF-8', 'UTF-16LE', 'UTF-16BE'];
/** Below this, chardet says only that an encoding is not impossible. */
const MIN_CONFIDENCE = 25;
const SAMPLE_BYTES = 4 * 1024;

const firstNonAscii = (bytes: Buffer): number =>
  isAscii(bytes) ? -1 : bytes.findIndex((byte) => byte > 0x7f);

/** chardet knows UTF-16 only by its mark. iconv-lite finds the byte order. */
const isUnmarkedUtf16 = ([a, b, c, d]: Buffer): boolean => (a === 0 && c === 0) || (b === 0 && d === 0);

/** No detector tells the code pages apart on a few names: "Møller" comes out as "Mřller". So the caller names one. */
export function encodingOf(bytes: Buffer, codePage?: CodePage): string {
  if (isUnmarkedUtf16(bytes)) return 'UTF-16';
  // It takes a hundredth of the detector's time.
  if (isUtf8(bytes)) return 'UTF-8';
  const allowed = codePage?.startsWith('windows') ? [...UNICODE, 'Shift_JIS'] : UNICODE;
  const matches = analyse(bytes.subarray(Math.max(0, firstNonAscii(bytes))).subarray(0, SAMPLE_BYTES));
  const match = matches.find(
    ({ name, confidence }) => allowed.includes(name) && confidence >= MIN_CONFIDENCE,
  );
  return match?.name ?? codePage ?? 'UTF-8';
}

/** Without its byte-order mark. A byte that the encoding lacks becomes U+FFFD; none is dropped. */
export const decode = (bytes: Buffer): string => iconv.decode(bytes, encodingOf(bytes));

/** As `decode`, piece by piece. ASCII reads alike in every encoding here, so the choice waits for the first other byte. */
export async function* decodeStream(chunks: Chunks, codePage?: CodePage): AsyncGenerator<string> {
  let held: Buffer = Buffer.alloc(0);
  let decoder: ReturnType<typeof iconv.getDecoder> | undefined;
  for await (const chunk of chunks) {
    const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    held = held.length === 0 ? bytes : Buffer.concat([held, bytes]);
    if (!decoder) {
      const start = firstNonAscii(held);
      if (held.length < start + SAMPLE_BYTES) continue;
      if (start >= 0 || isUnmarkedUtf16(held)) decoder = iconv.getDecoder(encodingOf(held, codePage));
    }
    yield decoder?.write(held) ?? held.toString();
    held = Buffer.alloc(0);
  }
  decoder ??= iconv.getDecoder(encodingOf(held, codePage));
  yield decoder.write(held) + (decoder.end() ?? '');
}
