import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { canonicalJson } from '#signing';
import { describeWith, sharedData } from '#testing';
import * as proofs from './index.js';

const folder = sharedData('ledger-vectors');
const vectors = (name: string) => JSON.parse(readFileSync(`${folder}/${name}.json`, 'utf8'));
const base64 = (hex: string) => Buffer.from(hex, 'hex').toString('base64');

function privateKeyOf(seed: Buffer) {
  const key = Buffer.concat([Buffer.from('302e020100300506032b657004220420', 'hex'), seed]);
  return createPrivateKey({ key, format: 'der', type: 'pkcs8' });
}

function signerOf(signerKey: string) {
  const [, , name = '', , ...key] = signerKey.split('+');
  return { name, privateKey: privateKeyOf(Buffer.from(key.join('+'), 'base64').subarray(1)) };
}

function treeOf(leaves: string[]) {
  const tree = new proofs.Frontier();
  const completed = leaves.map((leaf) => tree.append(leaf));
  const fold = (subtrees: proofs.Subtree[]) =>
    proofs.foldSubtrees(subtrees.map(({ level, last }) => completed[last]?.[level] ?? ''));
  return { completed, fold, head: (size: number) => ({ size, root: fold(proofs.subtreesOf(0, size)) }) };
}

describeWith({ 'shared data': folder })('published vectors', () => {
  const referenceTree = () =>
    treeOf(
      vectors('rfc6962-tree').leafInputsHex.map((hex: string) => proofs.leafHash(Buffer.from(hex, 'hex'))),
    );

  it('RFC 8785 texts and numbers', () => {
    const { pairs, numbers } = vectors('jcs');
    for (const { input, outputHex } of pairs)
      expect(Buffer.from(canonicalJson(JSON.parse(input))).toString('hex')).toBe(outputHex);
    for (const { ieee754Hex, output } of numbers)
      expect(canonicalJson(Buffer.from(ieee754Hex, 'hex').readDoubleBE())).toBe(output);
  });

  it('RFC 6962 subtrees and roots', () => {
    const { nodeHashesHexByLevel, rootHashesHexBySize } = vectors('rfc6962-tree');
    const { completed, head } = referenceTree();
    for (const [level, hashes] of nodeHashesHexByLevel.entries())
      expect(completed.flatMap((byLevel) => byLevel[level] ?? [])).toEqual(hashes.map(base64));
    for (const [size, root] of rootHashesHexBySize.entries()) expect(head(size).root).toBe(base64(root));
  });

  it('inclusion proofs', () => {
    for (const { name, proof, leafIdx, leafHash, treeSize, root, wantErr } of vectors('rfc6962-inclusion')) {
      const accepted = proofs.provesInclusion(proof ?? [], leafIdx, leafHash, { size: treeSize, root });
      expect([name, accepted]).toEqual([name, !wantErr]);
      if (name.endsWith('happy-path'))
        expect(proofs.planInclusion(leafIdx, treeSize).map(referenceTree().fold)).toEqual(proof ?? []);
    }
  });

  it('consistency proofs', () => {
    for (const { name, proof, size1, size2, root1, root2, wantErr } of vectors('rfc6962-consistency')) {
      const accepted = proofs.provesConsistency(
        proof ?? [],
        { size: size1, root: root1 },
        { size: size2, root: root2 },
      );
      expect([name, accepted]).toEqual([name, !wantErr]);
      if (name.endsWith('happy-path'))
        expect(proofs.planConsistency(size1, size2).map(referenceTree().fold)).toEqual(proof ?? []);
    }
  });

  it('signed notes', () => {
    const { sign, verify } = vectors('signed-note');
    for (const { signerKey, text, note } of sign) {
      const { name, privateKey } = signerOf(signerKey);
      expect(proofs.signNote(text, name, [privateKey])).toBe(note);
    }
    for (const { verifierKeys, text, note } of verify) {
      for (const key of verifierKeys.map(proofs.readVerifierKey)) {
        expect(proofs.openNote(note, [key])).toBe(text);
        for (const damaged of [`x${note}`, note.replaceAll('\n', '\r\n'), note.trim(), `${note}— a b!\n`])
          expect(() => proofs.openNote(damaged, [key])).toThrow(proofs.FormatError);
      }
    }
  });

  it("Tessera's checkpoints, byte for byte", () => {
    const { signerKey, verifierKey, entries, checkpointsBySize } = vectors('checkpoints');
    const { name, privateKey } = signerOf(signerKey);
    const { head } = treeOf(entries.map((entry: string) => proofs.leafHash(entry)));
    for (const [size, note] of checkpointsBySize.entries()) {
      const checkpoint = { origin: name, ...head(size) };
      expect(proofs.signCheckpoint(checkpoint, [privateKey])).toBe(note);
      expect(proofs.openCheckpoint(note, [proofs.readVerifierKey(verifierKey)])).toEqual(checkpoint);
    }
  });
});

describe('proofs', () => {
  it('hold for every leaf and every pair of sizes up to 40', () => {
    const leaves = Array.from({ length: 40 }, (_, index) => proofs.leafHash(String(index)));
    const { fold, head } = treeOf(leaves);
    for (let size = 1; size <= leaves.length; size++) {
      for (const [index, leaf] of leaves.slice(0, size).entries()) {
        const inclusion = proofs.planInclusion(index, size).map(fold);
        const consistency = proofs.planConsistency(index + 1, size).map(fold);
        expect(proofs.provesInclusion(inclusion, index, leaf, head(size))).toBe(true);
        expect(proofs.provesConsistency(consistency, head(index + 1), head(size))).toBe(true);
      }
    }
  });

  it('read a logarithmic number of subtrees, past 32 bits too', () => {
    expect(proofs.planInclusion(2 ** 33 + 5, 2 ** 40 - 1).flat().length).toBeLessThanOrEqual(80);
  });

  it('are written as a .tlog-proof', () => {
    const origin = 'ledger.example/demo';
    const { fold, head } = treeOf(['a', 'b', 'c'].map((data) => proofs.leafHash(data)));
    const note = proofs.signCheckpoint({ origin, ...head(3) }, [privateKeyOf(Buffer.alloc(32, 7))]);
    expect(proofs.toTlogProof(1, proofs.planInclusion(1, 3).map(fold), note)).toMatch(
      /^c2sp.org\/tlog-proof@v1\nindex 1\nAippeeba\S+\nWX\/LMSgt\S+\n\nledger.example\/demo\n3\nNmQuc8JU\S+\n\n— \S+ yI2aOn4a/,
    );
  });
});
