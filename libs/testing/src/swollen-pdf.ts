import { deflateSync } from 'node:zlib';

/** A sample PDF whose page is a few kilobytes that unpack to 2 GB. */
export function swollen(pdf: Buffer): Buffer {
  const packed = deflateSync(Buffer.alloc(2 ** 25, Buffer.of(129, 32)));
  const content = `<< /Filter [/FlateDecode /RunLengthDecode] /Length ${packed.length} >>\nstream\n${packed.toString('latin1')}\nendstream`;
  return Buffer.from(
    pdf.toString('latin1').replace(/(?<=6 0 obj\n)[^]*?endstream/, () => content),
    'latin1',
  );
}
