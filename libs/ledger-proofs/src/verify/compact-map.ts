import { hash } from 'node:crypto';

const KEY_WORDS = 3;
const SLOT_WORDS = KEY_WORDS + 1;
const BLOCK_BYTES = 1 << 20;
const MAX_VALUE_BYTES = 255;

/**
 * A map from text to short ASCII text that lives outside the JavaScript heap, at a third of the size of a `Map`.
 * Keys are kept as 96 bits of their SHA-256. The audit needs an entry for every payment and stream ever seen.
 */
export class CompactMap {
  /** Open addressing. A slot is the key's words, then where its value starts; 0 marks a free slot. */
  private slots = new Uint32Array(1024 * SLOT_WORDS);
  private count = 0;
  private readonly blocks: Buffer[] = [];
  private nextOffset = 1;

  get(key: string): string | undefined {
    const offset = this.slots[this.find(wordsOf(key)) + KEY_WORDS];
    if (!offset) return undefined;
    const block = this.blockAt(offset);
    const start = offset % BLOCK_BYTES;
    return block.toString('latin1', start + 1, start + 1 + block.readUInt8(start));
  }

  set(key: string, value: string): void {
    const words = wordsOf(key);
    const slot = this.find(words);
    let offset = this.slots[slot + KEY_WORDS] ?? 0;
    if (offset === 0) this.count++;
    if (offset === 0 || this.blockAt(offset).readUInt8(offset % BLOCK_BYTES) < value.length) {
      offset = this.allocate(1 + value.length);
      this.slots.set([...words, offset], slot);
    }
    const block = this.blockAt(offset);
    block.write(value, block.writeUInt8(value.length, offset % BLOCK_BYTES), 'latin1');
    if (this.count * SLOT_WORDS > this.slots.length * 0.75) this.grow();
  }

  private find(words: ArrayLike<number>): number {
    const { slots } = this;
    for (
      let slot = ((words[0] ?? 0) * SLOT_WORDS) % slots.length;
      ;
      slot = (slot + SLOT_WORDS) % slots.length
    ) {
      if (slots[slot + KEY_WORDS] === 0) return slot;
      if (slots[slot] === words[0] && slots[slot + 1] === words[1] && slots[slot + 2] === words[2])
        return slot;
    }
  }

  private allocate(bytes: number): number {
    const room = BLOCK_BYTES - (this.nextOffset % BLOCK_BYTES);
    if (room <= MAX_VALUE_BYTES) this.nextOffset += room;
    this.nextOffset += bytes;
    return this.nextOffset - bytes;
  }

  private blockAt(offset: number): Buffer {
    return (this.blocks[Math.floor(offset / BLOCK_BYTES)] ??= Buffer.alloc(BLOCK_BYTES));
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Uint32Array(old.length * 2);
    for (let slot = 0; slot < old.length; slot += SLOT_WORDS) {
      if (old[slot + KEY_WORDS] === 0) continue;
      const entry = old.subarray(slot, slot + SLOT_WORDS);
      this.slots.set(entry, this.find(entry));
    }
  }
}

function wordsOf(key: string): number[] {
  const digest = hash('sha256', key, 'hex');
  return [0, 8, 16].map((at) => parseInt(digest.slice(at, at + 8), 16));
}
