import { isHash, nodeHash, subtreesOf, type Hash, type Subtree } from './tree.js';

export interface TreeHead {
  readonly size: number;
  readonly root: Hash;
}

/** For each hash of a proof, deepest first, the stored subtrees that fold into it. */
export type ProofPlan = Subtree[][];

function splitPoint(start: number, end: number): number {
  let width = 1;
  while (width * 2 < end - start) width *= 2;
  return start + width;
}

export function planInclusion(index: number, size: number): ProofPlan {
  if (index < 0 || index >= size) throw new RangeError(`A tree of ${size} has no leaf ${index}`);
  const plan: ProofPlan = [];
  for (let start = 0, end = size; end - start > 1;) {
    const middle = splitPoint(start, end);
    plan.unshift(index < middle ? subtreesOf(middle, end) : subtreesOf(start, middle));
    if (index < middle) end = middle;
    else start = middle;
  }
  return plan;
}

export function planConsistency(oldSize: number, size: number): ProofPlan {
  if (oldSize < 1 || oldSize > size) throw new RangeError(`No proof leads from ${oldSize} to ${size}`);
  const plan: ProofPlan = [];
  let start = 0;
  for (let end = size; end > oldSize;) {
    const middle = splitPoint(start, end);
    plan.unshift(oldSize <= middle ? subtreesOf(middle, end) : subtreesOf(start, middle));
    if (oldSize <= middle) end = middle;
    else start = middle;
  }
  // A node that starts at 0 is the old root itself, which the verifier has.
  return start === 0 ? plan : [subtreesOf(start, oldSize), ...plan];
}

const half = (position: number): number => Math.floor(position / 2);

/** Climbs from the node at `position`, in a level whose last node is `edge`, to the old and the new root. */
function climb(position: number, edge: number, [seed, ...path]: readonly Hash[]): [Hash, Hash] | undefined {
  if (!isHash(seed) || !path.every(isHash)) return undefined;
  let [oldRoot, newRoot] = [seed, seed];
  for (const sibling of path) {
    if (edge === 0) return undefined;
    if (position % 2 === 1 || position === edge) {
      [oldRoot, newRoot] = [nodeHash(sibling, oldRoot), nodeHash(sibling, newRoot)];
      while (position % 2 === 0 && position !== 0) [position, edge] = [half(position), half(edge)];
    } else {
      newRoot = nodeHash(newRoot, sibling);
    }
    [position, edge] = [half(position), half(edge)];
  }
  return edge === 0 ? [oldRoot, newRoot] : undefined;
}

export function provesInclusion(proof: readonly Hash[], index: number, leaf: Hash, tree: TreeHead): boolean {
  if (!Number.isSafeInteger(index) || index < 0 || index >= tree.size) return false;
  return climb(index, tree.size - 1, [leaf, ...proof])?.[1] === tree.root;
}

export function provesConsistency(proof: readonly Hash[], older: TreeHead, newer: TreeHead): boolean {
  if (older.size < 1 || older.size > newer.size) return false;
  if (older.size === newer.size) return proof.length === 0 && older.root === newer.root;
  if (proof.length === 0) return false;
  let [position, edge] = [older.size - 1, newer.size - 1];
  while (position % 2 === 1) [position, edge] = [half(position), half(edge)];
  const roots = climb(position, edge, position === 0 ? [older.root, ...proof] : proof);
  return roots?.[0] === older.root && roots[1] === newer.root;
}
