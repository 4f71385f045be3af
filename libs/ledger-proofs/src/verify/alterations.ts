import type { LedgerFault } from '#contracts';
import type { ChainScan } from './chain-scan.js';
import { faultAt, recordsName, type FaultList } from './faults.js';
import { NO_ENTRY } from './reconstruction.js';

/** Marks the entries of the longest run of records that are in order. The others were moved. */
function inOrder(entries: Int32Array, entryCount: number): Uint8Array {
  const tails: number[] = [];
  const before = new Int32Array(entryCount);
  for (const entry of entries) {
    if (entry === NO_ENTRY) continue;
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((tails[middle] ?? 0) < entry) low = middle + 1;
      else high = middle;
    }
    before[entry] = tails[low - 1] ?? NO_ENTRY;
    tails[low] = entry;
  }
  const marks = new Uint8Array(entryCount);
  for (let entry = tails.at(-1) ?? NO_ENTRY; entry !== NO_ENTRY; entry = before[entry] ?? NO_ENTRY)
    marks[entry] = 1;
  return marks;
}

/** Compares the file with the reconstructed ledger, like a diff, and names each difference. */
export class Alterations {
  private readonly ordered: Uint8Array;
  private readonly genuine: Uint8Array;

  constructor(
    private readonly scan: ChainScan,
    /** For each index, the entry that holds that record unchanged. */
    private readonly entries: Int32Array,
    private readonly faults: FaultList,
  ) {
    this.ordered = inOrder(entries, scan.indexes.length);
    this.genuine = new Uint8Array(scan.indexes.length);
    for (const entry of entries) if (entry !== NO_ENTRY) this.genuine[entry] = 1;
  }

  list(): void {
    const { indexes } = this.scan;
    let strangers: number[] = [];
    let nextIndex = 0;
    for (const [entry, index] of indexes.entries()) {
      if (!this.genuine[entry]) {
        strangers.push(entry);
      } else if (!this.ordered[entry]) {
        this.faults.add(faultAt(this.placeOf(entry, index), 'reordered', `Record ${index} was moved.`));
      } else {
        if (strangers.length > 0 || nextIndex < index) this.explain(strangers, nextIndex, index, entry);
        [strangers, nextIndex] = [[], index + 1];
      }
    }
    this.explain(strangers, nextIndex, this.entries.length, indexes.length);
  }

  /** Between two good records, an unknown line in the place of a missing record is that record, edited. */
  private explain(strangers: readonly number[], start: number, end: number, nextEntry: number): void {
    const missing = new Set<number>();
    for (let index = start; index < end; index++) if (this.entries[index] === NO_ENTRY) missing.add(index);
    const unclaimed: number[] = [];
    for (const entry of strangers) {
      const index = this.scan.indexes[entry] ?? end;
      if (missing.delete(index)) this.edited(entry, index);
      else unclaimed.push(entry);
    }
    const lost = [...missing];
    for (const [at, entry] of unclaimed.entries()) {
      const index = lost[at];
      const line = this.scan.lineOf(entry);
      const message = 'This line was inserted: it is not a record of the signed ledger, or repeats one.';
      if (index === undefined) this.faults.add({ kind: 'inserted', message, line, lastLine: line });
      else this.edited(entry, index);
    }
    for (const [first, last] of rangesOf(lost.slice(unclaimed.length)))
      this.faults.add(this.absence(first, last, this.scan.lineOf(nextEntry)));
  }

  private absence(first: number, last: number, line: number): LedgerFault {
    const records = recordsName(first, last);
    const place = { first, last, line, lastLine: line };
    return last === this.entries.length - 1
      ? {
          kind: 'truncated',
          message: `The tail was cut: a signed checkpoint covers ${records}, missing here.`,
          ...place,
        }
      : {
          kind: 'removed',
          message: `Just before this line, ${records} ${first === last ? 'was' : 'were'} removed.`,
          ...place,
        };
  }

  private edited(entry: number, index: number): void {
    this.faults.add(faultAt(this.placeOf(entry, index), 'edited', `Record ${index} was edited.`));
  }

  private placeOf(entry: number, index: number): { index: number; line: number } {
    return { index, line: this.scan.lineOf(entry) };
  }
}

function rangesOf(ascending: readonly number[]): [number, number][] {
  const ranges: [number, number][] = [];
  for (const index of ascending) {
    const range = ranges.at(-1);
    if (range?.[1] === index - 1) range[1] = index;
    else ranges.push([index, index]);
  }
  return ranges;
}
