import { z } from 'zod';
import { canonicalJson } from '#signing';
import { tryCheckpoint, type Checkpoint } from './checkpoint.js';
import { parseJsonAs } from './export-format.js';
import { HashList } from './hash-list.js';
import { FormatError, type VerifierKey } from './note.js';
import { Frontier, isHash } from './tree.js';

/**
 * One file of an anchor: a checkpoint and the leaves that it adds to the one before. It is named after its first
 * leaf, so each segment gives the name of the next, and creating a file only if it is absent admits no fork.
 */
const AnchorSegment = z.object({
  start: z.int().min(0),
  checkpoint: z.string(),
  leaves: z
    .array(
      z.object({
        hash: z.string().refine(isHash),
        /** The event's id, by which a restored ledger finds what belongs here. */
        id: z.string(),
        /** Only for the ledger's own events, which no other service can publish again. */
        message: z.string().optional(),
      }),
    )
    .min(1),
});
export type AnchorSegment = z.infer<typeof AnchorSegment>;
export type OpenedSegment = AnchorSegment & Checkpoint;

/** Reads a file of an anchor; undefined when there is none of that name. */
export type ReadAnchor = (name: string) => Promise<string | undefined>;

export function segmentName(start: number): string {
  const digits = String(start).padStart(12, '0');
  return `${digits.slice(0, -4)}/${digits}.json`;
}

export function toSegmentText(segment: AnchorSegment): string {
  return `${canonicalJson(segment)}\n`;
}

/** Checks the segment's form and signature, but not its leaves against its root. */
export async function readSegment(
  read: ReadAnchor,
  start: number,
  keys: readonly VerifierKey[],
): Promise<OpenedSegment | undefined> {
  const name = segmentName(start);
  const text = await read(name);
  if (text === undefined) return undefined;
  const segment = parseJsonAs(AnchorSegment, text.trim());
  if (segment?.start !== start) throw new FormatError(`has a damaged file, ${name}`);
  const checkpoint = tryCheckpoint(segment.checkpoint, keys);
  if (checkpoint instanceof FormatError)
    throw new FormatError(`has a checkpoint in ${name} that ${checkpoint.message}`);
  if (checkpoint.size !== start + segment.leaves.length)
    throw new FormatError(`has too many or too few leaves in ${name}`);
  return { ...segment, ...checkpoint };
}

/** Leaf hashes that reproduce the root of a signed checkpoint. */
export interface SignedLeaves {
  readonly leaves: HashList;
  readonly checkpoint: Checkpoint;
}

/** All of an anchor's leaves; undefined when it is empty. */
export async function readAnchorLeaves(
  read: ReadAnchor,
  keys: readonly VerifierKey[],
): Promise<SignedLeaves | undefined> {
  const leaves = new HashList();
  const tree = new Frontier();
  let checkpoint: Checkpoint | undefined;
  for (;;) {
    const segment = await readSegment(read, tree.size, keys);
    if (!segment) break;
    for (const { hash } of segment.leaves) {
      leaves.push(hash);
      tree.append(hash);
    }
    if (tree.root() !== segment.root)
      throw new FormatError(`has leaves in ${segmentName(segment.start)} that its checkpoint does not cover`);
    checkpoint = { origin: segment.origin, size: segment.size, root: segment.root };
  }
  return checkpoint && { leaves, checkpoint };
}
