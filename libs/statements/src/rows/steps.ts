import type { Cents } from '#money';

/** What a row does to the balance of its currency. */
export interface Step {
  readonly atMs: number;
  readonly net: Cents;
  /** After the row, where it is shown. */
  readonly balance: Cents | undefined;
  /** False where only the balance tells whether money moved, as for a pending row. */
  readonly isSure: boolean;
  readonly line: number;
  readonly file: string | undefined;
}

const BLOCK_ROWS = 1_024;
const NOT_SHOWN = -(2n ** 63n);

/** Steps at 32 bytes each, where objects would take several times that. */
export class Steps {
  length = 0;
  firstMs = Infinity;
  lastMs = -Infinity;
  private readonly blocks: { times: Float64Array; cents: BigInt64Array; places: Int32Array }[] = [];
  private readonly files: (string | undefined)[] = [];

  push({ atMs, net, balance, isSure, line, file }: Step): void {
    const slot = this.length++ % BLOCK_ROWS;
    if (slot === 0)
      this.blocks.push({
        times: new Float64Array(BLOCK_ROWS),
        cents: new BigInt64Array(2 * BLOCK_ROWS),
        places: new Int32Array(2 * BLOCK_ROWS),
      });
    if (this.files.length === 0 || this.files.at(-1) !== file) this.files.push(file);
    const { times, cents, places } = this.blockOf(this.length - 1);
    this.firstMs = Math.min(this.firstMs, atMs);
    this.lastMs = Math.max(this.lastMs, atMs);
    times[slot] = atMs;
    cents[2 * slot] = net;
    cents[2 * slot + 1] = balance ?? NOT_SHOWN;
    places[2 * slot] = isSure ? line : -line;
    places[2 * slot + 1] = this.files.length - 1;
  }

  timeAt(index: number): number {
    return this.blockOf(index).times[index % BLOCK_ROWS] ?? NaN;
  }

  at(index: number): Step {
    const { cents, places } = this.blockOf(index);
    const slot = 2 * (index % BLOCK_ROWS);
    const [balance, line] = [cents[slot + 1], places[slot] ?? 0];
    return {
      atMs: this.timeAt(index),
      net: cents[slot] ?? 0n,
      balance: balance === NOT_SHOWN ? undefined : balance,
      isSure: line > 0,
      line: Math.abs(line),
      file: this.files[places[slot + 1] ?? 0],
    };
  }

  private blockOf(index: number): Steps['blocks'][number] {
    const block = this.blocks[Math.floor(index / BLOCK_ROWS)];
    if (!block) throw new RangeError(`No step ${index}`);
    return block;
  }
}
