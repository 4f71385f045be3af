import { hash } from 'node:crypto';

/** A SHA-256 digest in padded base64, the spelling of every format here. */
export type Hash = string;

export const HASH_BYTES = 32;
export const EMPTY_ROOT: Hash = hash('sha256', '', 'base64');

export function isHash(text: unknown): text is Hash {
  return typeof text === 'string' && /^[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$/.test(text);
}

export function leafHash(data: string | Uint8Array): Hash {
  return hash(
    'sha256',
    typeof data === 'string' ? `\0${data}` : Buffer.concat([Buffer.of(0), data]),
    'base64',
  );
}

const nodeInput = Buffer.alloc(1 + 2 * HASH_BYTES, 1);

export function nodeHash(left: Hash, right: Hash): Hash {
  nodeInput.write(left, 1, HASH_BYTES, 'base64');
  nodeInput.write(right, 1 + HASH_BYTES, HASH_BYTES, 'base64');
  return hash('sha256', nodeInput, 'base64');
}

/** The root over adjacent complete subtrees, largest first. */
export function foldSubtrees(hashes: readonly Hash[]): Hash {
  return hashes.length === 0 ? EMPTY_ROOT : hashes.reduceRight((right, left) => nodeHash(left, right));
}

/** The 2^level leaves that end with the leaf at index `last`. Its hash never changes. */
export interface Subtree {
  readonly level: number;
  readonly last: number;
}

/** The complete subtrees that make up the node over leaves `start` to `end - 1`, largest first. */
export function subtreesOf(start: number, end: number): Subtree[] {
  const subtrees: Subtree[] = [];
  for (let at = start, level = Math.ceil(Math.log2(end - start)); at < end; level--) {
    if (at + 2 ** level > end) continue;
    at += 2 ** level;
    subtrees.push({ level, last: at - 1 });
  }
  return subtrees;
}

/** The right edge of an RFC 6962 tree: all that is needed to append to it. */
export class Frontier {
  private readonly hashes: Hash[];

  /** `hashes` are those of `subtreesOf(0, size)`. */
  constructor(
    public size = 0,
    hashes: readonly Hash[] = [],
  ) {
    this.hashes = [...hashes];
  }

  /** Returns the hashes of the subtrees that this leaf completes, by level: its own comes first. */
  append(leaf: Hash): Hash[] {
    const completed = [leaf];
    let carry = leaf;
    for (let size = this.size++; size % 2 === 1; size = (size - 1) / 2) {
      const left = this.hashes.pop();
      if (left === undefined) throw new RangeError('The frontier has fewer hashes than its size needs');
      carry = nodeHash(left, carry);
      completed.push(carry);
    }
    this.hashes.push(carry);
    return completed;
  }

  root(): Hash {
    return foldSubtrees(this.hashes);
  }
}
