import type { LedgerFault } from '#contracts';
import type { TreeHead } from '../proofs.js';
import type { Hash } from '../tree.js';
import { Alterations } from './alterations.js';
import type { ChainScan } from './chain-scan.js';
import { FaultList, recordsName } from './faults.js';
import { reconstruct, rootsOf, type Reconstruction } from './reconstruction.js';

/** Checkpoints whose signatures hold. */
export interface Evidence {
  /** The one that ends the file. */
  readonly final: TreeHead | undefined;
  /** Older ones that came with the file. */
  readonly earlier: readonly TreeHead[];
  /** Those kept where the ledger's operator cannot change them. */
  readonly kept: readonly TreeHead[];
  readonly lastLink: Hash | undefined;
}

export interface Diagnosis {
  /** Faults that name their records. */
  readonly alterations: FaultList;
  /** Faults that only a span can be given for. */
  readonly spans: LedgerFault[];
  readonly unchecked: string[];
}

/** Says what happened to a chain that does not match its checkpoints. */
export function diagnose(scan: ChainScan, evidence: Evidence): Diagnosis {
  const { final, earlier, kept } = evidence;
  const heads = [...(final ? [final] : []), ...earlier, ...kept].sort((a, b) => a.size - b.size);
  const size = Math.max(final?.size ?? unsignedSize(scan), ...heads.map((head) => head.size));
  const { reconstruction, roots } = bestReconstruction(scan, size, evidence, heads);
  const alterations = new FaultList();
  new Alterations(scan, reconstruction.entries, alterations).list();
  const spans = [...relinking(scan), ...mismatch(scan, evidence, heads, roots)];
  const unchecked = heads.some((head) => !roots.has(head.size))
    ? ['With records missing, the rest could be checked by their links but not against every signed root.']
    : [];
  return { alterations, spans, unchecked };
}

/** Without a checkpoint, the chain ends with the last record that follows its neighbour. */
function unsignedSize({ indexes }: ChainScan): number {
  const last = indexes.findLast((index, entry) => index === (indexes[entry - 1] ?? -1) + 1) ?? -1;
  return Math.min(last + 1, 2 * indexes.length);
}

function bestReconstruction(
  scan: ChainScan,
  size: number,
  { final, lastLink }: Evidence,
  heads: readonly TreeHead[],
): { reconstruction: Reconstruction; roots: Map<number, Hash> } {
  const attempt = (link: Hash | undefined, trustEdited: boolean): ReturnType<typeof bestReconstruction> => {
    const reconstruction = reconstruct(scan, size, final?.size === size ? link : undefined, trustEdited);
    return {
      reconstruction,
      roots: rootsOf(
        reconstruction,
        heads.map((head) => head.size),
      ),
    };
  };
  // Each attempt is dropped before the next, so that only one is in memory.
  for (const [link, trustEdited] of [
    [lastLink, true],
    [lastLink, false],
    [undefined, true],
  ] as const) {
    const result = attempt(link, trustEdited);
    if (!final || [final.root, undefined].includes(result.roots.get(final.size))) return result;
  }
  // In a chain that was recomputed, the last link says only that something before it changed.
  return attempt(scan.unbroken ? undefined : lastLink, true);
}

function relinking(scan: ChainScan): LedgerFault[] {
  if (!scan.relinked) return [];
  const { first, last } = scan.relinked;
  const message = `The links or indexes of ${recordsName(first, last)} were recomputed.`;
  return [{ kind: 'rewritten', message, first, last, line: scan.lineOf(first), lastLine: scan.lineOf(last) }];
}

function mismatch(
  scan: ChainScan,
  { final, kept }: Evidence,
  heads: readonly TreeHead[],
  roots: ReadonlyMap<number, Hash>,
): LedgerFault[] {
  const failing = heads.find(({ size, root }) => roots.has(size) && roots.get(size) !== root);
  if (!failing) return [];
  const matching = heads.filter(({ size, root }) => roots.get(size) === root);
  // Two signed roots that no one history can have: only the key's holder can make those.
  const forked = matching.some(({ size }) => size >= failing.size) || final?.root === scan.tree.root();
  const trusted = matching.filter((head) => head.size < failing.size && (!forked || kept.includes(head)));
  const first = trusted.at(-1)?.size ?? 0;
  const last = failing.size - 1;
  const place = { first, last, line: scan.lineOf(first), lastLine: scan.lineOf(last) };
  const records = recordsName(first, last);
  const message = forked
    ? `History was signed again: the ledger's key has signed two versions of ${records}.`
    : `History was rewritten within ${records}: the links were recomputed, but the signed root differs.`;
  return [{ kind: forked ? 'resigned' : 'rewritten', message, ...place }];
}
