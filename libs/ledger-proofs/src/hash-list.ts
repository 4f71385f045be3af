import { HASH_BYTES, type Hash } from './tree.js';

const PER_BLOCK = 16_384;

/** Hashes at 32 bytes each, outside the JavaScript heap. */
export class HashList {
  length = 0;
  private readonly blocks: Buffer[] = [];

  push(hash: Hash): void {
    this.set(this.length, hash);
  }

  set(index: number, hash: Hash): void {
    const block = (this.blocks[Math.floor(index / PER_BLOCK)] ??= Buffer.alloc(PER_BLOCK * HASH_BYTES));
    block.write(hash, (index % PER_BLOCK) * HASH_BYTES, HASH_BYTES, 'base64');
    this.length = Math.max(this.length, index + 1);
  }

  at(index: number): Hash | undefined {
    if (index >= this.length) return undefined;
    const start = (index % PER_BLOCK) * HASH_BYTES;
    return this.blocks[Math.floor(index / PER_BLOCK)]?.toString('base64', start, start + HASH_BYTES);
  }
}
