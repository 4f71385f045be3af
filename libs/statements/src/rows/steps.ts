import type { Cents } from '#money';
import { DOUBTS, type Doubt } from '../statement.js';

/** What a row does to the balance of its currency. */
export interface Step {
  readonly atMs: number;
  readonly net: Cents;
  /** After the row, where it is shown. */
  readonly balance: Cents | undefined;
  /** Set where only the balance tells whether money moved. */
  readonly doubt: Doubt | undefined;
  readonly line: number;
  readonly file: string | undefined;
}

const BLOCK_ROWS = 1_024;
const NOT_SHOWN = -(2n ** 63n);

/** Steps at 33 bytes each, where objects would take several times that. */
export class Steps {
  length = 0;
  firstMs = Infinity;
  lastMs = -Infinity;
  private readonly blocks: {
    times: Float64Array;
    cents: BigInt64Array;
    places: Int32Array;
    doubts: Int8Array;
  }[] = [];
  private readonly files: (string | undefined)[] = [];

  push({ atMs, net, balance, doubt, line, file }: Step): void {
    const slot = this.length++ % BLOCK_ROWS;
    if (slot === 0)
      this.blocks.push({
        times: new Float64Array(BLOCK_ROWS),
        cents: new BigInt64Array(2 * BLOCK_ROWS),
        places: new Int32Array(2 * BLOCK_ROWS),
        doubts: new Int8Array(BLOCK_ROWS),
      });
    if (this.files.length === 0 || this.files.at(-1) !== file) this.files.push(file);
    const { times, cents, places, doubts } = this.blockOf(this.length - 1);
    this.firstMs = Math.min(this.firstMs, atMs);
    this.lastMs = Math.max(this.lastMs, atMs);
    times[slot] = atMs;
    cents[2 * slot] = net;
    cents[2 * slot + 1] = balance ?? NOT_SHOWN;
    places[2 * slot] = line;
    doubts[slot] = doubt ? DOUBTS.indexOf(doubt) + 1 : 0;
    places[2 * slot + 1] = this.files.length - 1;
  }

  timeAt(index: number): number {
    return this.blockOf(index).times[index % BLOCK_ROWS] ?? NaN;
  }

  at(index: number): Step {
    const { cents, places, doubts } = this.blockOf(index);
    const slot = 2 * (index % BLOCK_ROWS);
    const [balance, doubt] = [cents[slot + 1], doubts[slot / 2]];
    return {
      atMs: this.timeAt(index),
      net: cents[slot] ?? 0n,
      balance: balance === NOT_SHOWN ? undefined : balance,
      doubt: doubt ? DOUBTS[doubt - 1] : undefined,
      line: places[slot] ?? 0,
      file: this.files[places[slot + 1] ?? 0],
    };
  }

  private blockOf(index: number): Steps['blocks'][number] {
    const block = this.blocks[Math.floor(index / BLOCK_ROWS)];
    if (!block) throw new RangeError(`No step ${index}`);
    return block;
  }
}
