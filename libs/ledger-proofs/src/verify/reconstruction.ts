import { HashList } from '../hash-list.js';
import { Frontier, type Hash } from '../tree.js';
import type { ChainScan } from './chain-scan.js';

export const NO_ENTRY = -1;

/** The leaves as they were when the ledger was signed, as far as the evidence tells. */
export interface Reconstruction {
  readonly leaves: HashList;
  /** Leaves from this index on may be unknown: nothing links to a removed record's removed predecessor. */
  readonly knownBelow: number;
  /** For each index, the entry that holds that record unchanged, or `NO_ENTRY`. */
  readonly entries: Int32Array;
}

/**
 * Walks the chain backwards from `lastLink`, taking each leaf from the reference, else from the link of the
 * record after it, else from the record itself. An edited record's link may be the very thing that was edited,
 * so the caller tries with and without `trustEdited` and lets the signed root decide.
 */
export function reconstruct(
  scan: ChainScan,
  size: number,
  lastLink: Hash | undefined,
  trustEdited: boolean,
): Reconstruction {
  const claimants = claimantsOf(scan, size);
  const leaves = new HashList();
  const entries = new Int32Array(size).fill(NO_ENTRY);
  let knownBelow = size;
  let link = lastLink;
  for (let index = size - 1; index >= 0; index--) {
    const candidates = claimants(index);
    const likeliest = candidates.find((entry) => scan.indexes[entry - 1] === index - 1) ?? candidates[0];
    const leaf =
      scan.reference?.at(index) ?? link ?? (likeliest === undefined ? undefined : scan.hashOf(likeliest));
    const copies = candidates.filter((entry) => scan.hashOf(entry) === leaf);
    // Of two copies, the original is the one that stands beside a neighbour.
    const genuine =
      copies.find(
        (entry) => scan.indexes[entry - 1] === index - 1 || scan.indexes[entry + 1] === index + 1,
      ) ?? copies[0];
    if (leaf === undefined) knownBelow = index;
    else leaves.set(index, leaf);
    entries[index] = genuine ?? NO_ENTRY;
    const linking = genuine ?? (trustEdited ? likeliest : undefined);
    link = linking === undefined ? undefined : scan.linkOf(linking);
  }
  return { leaves, knownBelow, entries };
}

/** The entries that claim an index, in the order of the file. */
function claimantsOf({ indexes }: ChainScan, size: number): (index: number) => number[] {
  const first = new Int32Array(size).fill(NO_ENTRY);
  const next = new Int32Array(indexes.length);
  for (let entry = indexes.length - 1; entry >= 0; entry--) {
    const index = indexes[entry] ?? size;
    if (index < 0 || index >= size) continue;
    next[entry] = first[index] ?? NO_ENTRY;
    first[index] = entry;
  }
  return (index) => {
    const entries: number[] = [];
    for (let entry = first[index] ?? NO_ENTRY; entry !== NO_ENTRY; entry = next[entry] ?? NO_ENTRY)
      entries.push(entry);
    return entries;
  };
}

/** The root at each of the sizes that the known leaves reach. */
export function rootsOf({ leaves, knownBelow }: Reconstruction, sizes: readonly number[]): Map<number, Hash> {
  const tree = new Frontier();
  const roots = new Map<number, Hash>();
  for (const size of sizes.filter((wanted) => wanted <= knownBelow).sort((a, b) => a - b)) {
    while (tree.size < size) tree.append(leaves.at(tree.size) ?? '');
    roots.set(size, tree.root());
  }
  return roots;
}
