import { pipeline } from 'node:stream/promises';
import { crc32, createDeflateRaw } from 'node:zlib';

export type ZipEntry = readonly [name: string, text: Iterable<string>];

const SIGNATURES = { entry: 0x04034b50, listing: 0x02014b50, end: 0x06054b50 };
const VERSION = 20;
const DEFLATED = 8;
const FIRST_DAY_OF_1980 = 0x21;

function fields(bytes: 2 | 4, ...values: number[]): Buffer {
  const buffer = Buffer.alloc(bytes * values.length);
  values.forEach((value, index) => buffer.writeUIntLE(value, index * bytes, bytes));
  return buffer;
}

async function deflate(text: Iterable<string>): Promise<{ packed: Buffer; crc: number; size: number }> {
  const chunks: Buffer[] = [];
  let [crc, size] = [0, 0];
  function* counted(): Generator<Buffer> {
    for (const piece of text) {
      const bytes = Buffer.from(piece);
      [crc, size] = [crc32(bytes, crc), size + bytes.length];
      yield bytes;
    }
  }
  await pipeline(counted, createDeflateRaw(), async (output: AsyncIterable<Buffer>) => {
    for await (const chunk of output) chunks.push(chunk);
  });
  return { packed: Buffer.concat(chunks), crc, size };
}

/** Only the packed bytes are held. Names are ASCII, and an entry is below 4 GiB. */
export async function zip(entries: readonly ZipEntry[]): Promise<Buffer> {
  const body: Buffer[] = [];
  const listing: Buffer[] = [];
  let offset = 0;
  for (const [name, text] of entries) {
    const { packed, crc, size } = await deflate(text);
    const facts = Buffer.concat([
      fields(2, VERSION, 0, DEFLATED, 0, FIRST_DAY_OF_1980),
      fields(4, crc, packed.length, size),
      fields(2, name.length, 0),
    ]);
    const header = Buffer.concat([fields(4, SIGNATURES.entry), facts, Buffer.from(name)]);
    body.push(header, packed);
    listing.push(fields(4, SIGNATURES.listing), fields(2, VERSION), facts);
    listing.push(fields(2, 0, 0, 0), fields(4, 0, offset), Buffer.from(name));
    offset += header.length + packed.length;
  }
  const directory = Buffer.concat(listing);
  const counts = fields(2, 0, 0, entries.length, entries.length);
  const end = [fields(4, SIGNATURES.end), counts, fields(4, directory.length, offset), fields(2, 0)];
  return Buffer.concat([...body, directory, ...end]);
}
