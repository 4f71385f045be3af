import type { KeyObject } from 'node:crypto';
import { FormatError, openNote, signNote, splitNote, type VerifierKey } from './note.js';
import type { TreeHead } from './proofs.js';
import { isHash, type Hash } from './tree.js';

export interface Checkpoint extends TreeHead {
  readonly origin: string;
}

export function signCheckpoint(
  { origin, size, root }: Checkpoint,
  privateKeys: readonly KeyObject[],
): string {
  return signNote(`${origin}\n${size}\n${root}\n`, origin, privateKeys);
}

/** What a checkpoint claims; it checks no signature. */
export function readCheckpoint(note: string): Checkpoint {
  const [origin = '', size = '', root] = splitNote(note).text.split('\n');
  if (origin === '' || !/^(0|[1-9]\d{0,14})$/.test(size) || !isHash(root))
    throw new FormatError('is a signed note but not a checkpoint');
  return { origin, size: Number(size), root };
}

export function openCheckpoint(note: string, keys: readonly VerifierKey[]): Checkpoint {
  const checkpoint = readCheckpoint(note);
  const ofOrigin = keys.filter((key) => key.name === checkpoint.origin);
  if (ofOrigin.length === 0)
    throw new FormatError(
      `belongs to the ledger ${JSON.stringify(checkpoint.origin)}, and the given key does not`,
    );
  openNote(note, ofOrigin);
  return checkpoint;
}

/** `openCheckpoint` for callers to whom a bad checkpoint is a finding. */
export function tryCheckpoint(note: string, keys: readonly VerifierKey[]): Checkpoint | FormatError {
  try {
    return openCheckpoint(note, keys);
  } catch (error) {
    if (error instanceof FormatError) return error;
    throw error;
  }
}

/** A C2SP `.tlog-proof`. */
export function toTlogProof(index: number, proof: readonly Hash[], checkpoint: string): string {
  return ['c2sp.org/tlog-proof@v1', `index ${index}`, ...proof, '', checkpoint].join('\n');
}
