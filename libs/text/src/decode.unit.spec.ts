import iconv from 'iconv-lite';
import { decode, decodeStream, type CodePage } from './index.js';

async function streamed(bytes: Buffer, size: number, codePage?: CodePage): Promise<string> {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
    bytes.subarray(at * size, (at + 1) * size),
  );
  let text = '';
  for await (const piece of decodeStream(chunks, codePage)) text += piece;
  return text;
}

it.each([
  ['utf-8', 'Müller €'],
  ['windows-1252', 'Müller € Œuvres'],
  ['shift_jis', '見本書店への支払いは完了しています。ありがとうございました'],
])('reads %s whose first letter beyond ASCII comes late, or across two pieces', async (encoding, name) => {
  for (const before of [0, 8_190, 8_191, 100_000]) {
    const text = `${'x'.repeat(before)}${name}\n${'y'.repeat(9_000)}${name}`;
    expect(await streamed(iconv.encode(text, encoding), 4_096, 'windows-1252')).toBe(text);
  }
});

it.each(['utf-16le', 'utf-16be'])('reads %s with a mark or without', async (encoding) => {
  const text = 'Käufer 買手 😀\n'.repeat(900);
  for (const addBOM of [true, false]) {
    const bytes = iconv.encode(text, encoding, { addBOM });
    expect([decode(bytes), await streamed(bytes, 7)]).toEqual([text, text]);
  }
});

it('guesses no code page unless one is given, and drops no byte', async () => {
  expect(await streamed(Buffer.from('Caf\xe9 ok\xe2\x82', 'latin1'), 3)).toBe('Caf\ufffd ok\ufffd');
});
