import { HashList } from '../hash-list.js';
import { FIRST_LINK, toRecord, type LedgerRecord } from '../record.js';
import { Frontier, leafHash, type Hash } from '../tree.js';

/** The index of a line that is not a record. */
export const NO_INDEX = -1;
/** How far from where it stands a renumbered record is looked for among the reference leaves. */
const SEARCH_OFFSETS = Array.from({ length: 33 }, (_, step) => (step % 2 === 1 ? (step + 1) / 2 : -step / 2));

/**
 * Reads the chain once and keeps about 40 bytes a line: enough to say afterwards what happened to it.
 * An entry is a line that should be a record, counted from 0.
 */
export class ChainScan {
  /** Over the lines as they stand. */
  readonly tree = new Frontier();
  /** The index that each entry claims, or had before it was relinked. */
  readonly indexes: number[] = [];
  /** Whether every entry so far is where it belongs and links to the one before. */
  unbroken = true;
  lastHash: Hash = FIRST_LINK;
  /** Entries that are signed records but for their index or link. */
  relinked: { first: number; last: number } | undefined;
  private readonly hashes = new HashList();
  private readonly oddLinks = new Map<number, Hash>();
  /** From which entry on the line number is ahead by how much: blank lines are not entries. */
  private readonly lineShifts: { entry: number; shift: number }[] = [];
  private nextInReference = 0;

  constructor(readonly reference: HashList | undefined) {}

  add(text: string, record: LedgerRecord | undefined, line: number): void {
    const entry = this.indexes.length;
    const hash = leafHash(text);
    if (line - entry !== this.lineShifts.at(-1)?.shift) this.lineShifts.push({ entry, shift: line - entry });
    if (record && record.prev !== this.lastHash) this.oddLinks.set(entry, record.prev);
    if (record?.index !== entry || record.prev !== this.lastHash) this.unbroken = false;
    const original = record && this.findOriginal(record, hash);
    if (original) this.relinked = { first: this.relinked?.first ?? entry, last: entry };
    this.indexes.push(original?.index ?? record?.index ?? NO_INDEX);
    this.hashes.push(original?.hash ?? hash);
    this.tree.append(hash);
    this.lastHash = hash;
  }

  hashOf(entry: number): Hash | undefined {
    return this.hashes.at(entry);
  }

  linkOf(entry: number): Hash | undefined {
    return this.oddLinks.get(entry) ?? this.hashes.at(entry - 1);
  }

  lineOf(entry: number): number {
    return entry + (this.lineShifts.findLast((from) => from.entry <= entry)?.shift ?? 1);
  }

  /**
   * Recomputing the chain changes every later record. Putting the signed link back tells those that were
   * only relinked from those that were edited.
   */
  private findOriginal(record: LedgerRecord, hash: Hash): { index: number; hash: Hash } | undefined {
    const { reference } = this;
    if (!reference) return undefined;
    if (reference.at(record.index) === hash) {
      this.nextInReference = record.index + 1;
      return undefined;
    }
    if (record.index < reference.length) this.unbroken = false;
    if (this.unbroken || this.nextInReference > reference.length + SEARCH_OFFSETS.length) return undefined;
    const expected = this.nextInReference++;
    for (const index of [record.index, ...SEARCH_OFFSETS.map((offset) => expected + offset)]) {
      const signed = reference.at(index);
      if (!signed || leafHash(toRecord(record, index, reference.at(index - 1) ?? FIRST_LINK)) !== signed)
        continue;
      this.nextInReference = index + 1;
      return { index, hash: signed };
    }
    return undefined;
  }
}
