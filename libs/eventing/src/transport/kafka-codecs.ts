import { createRequire } from 'node:module';
import { decompress as decompressZstd } from 'fzstd';
import kafkajs from 'kafkajs';

const { CompressionCodecs, CompressionTypes } = kafkajs;

// kafkajs reads only gzip, and a broker may compress with any codec whatever the producer sent. Outlay writes none of these.
CompressionCodecs[CompressionTypes.Snappy] = createRequire(import.meta.url)(
  'kafkajs-snappy',
) as () => unknown;
CompressionCodecs[CompressionTypes.LZ4] = () => ({
  decompress: async (bytes: Buffer) => (await import('lz4-napi')).decompressFrame(bytes),
});
CompressionCodecs[CompressionTypes.ZSTD] = () => ({
  decompress: (bytes: Buffer) => Promise.resolve(Buffer.from(decompressZstd(bytes))),
});
