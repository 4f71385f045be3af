import { Inject, Injectable } from '@nestjs/common';
import { toMessage, type FaultKind } from '#contracts';
import { Database } from '#eventing';
import {
  FormatError,
  fromRecord,
  planConsistency,
  provesConsistency,
  signCheckpoint,
  tryCheckpoint,
  type AnchorSegment,
  type Checkpoint,
  type OpenedSegment,
  type TreeHead,
  type VerifierKey,
} from '#ledger-proofs';
import { SETTINGS } from '#service';
import { AnchorService } from '../anchor/anchor.service.js';
import { checkpointKeysOf, originOf, type LedgerSettings } from '../settings.js';
import { newestCheckpoint } from './stored-checkpoints.js';
import { readAnnouncements, readLeaves } from '../chain/stored-records.js';
import { MissingHash, readEdge, readProof, treeSize } from '../chain/stored-tree.js';

const SEGMENT_LEAVES = 10_000;

/** The database is behind, or contradicts, something that the ledger has signed. */
export class CheckpointMismatch extends Error {
  constructor(
    readonly kind: FaultKind,
    message: string,
    readonly span: { readonly first?: number; readonly last?: number } = {},
  ) {
    super(message);
  }
}

/** Signs checkpoints, and never one that no consistency proof connects with those before. */
@Injectable()
export class CheckpointSigner {
  /** The newest checkpoint that this process has seen stored. It outlasts a rollback of the database. */
  remembered: Checkpoint | undefined;
  private readonly keys: VerifierKey[];

  constructor(
    @Inject(SETTINGS) private readonly settings: LedgerSettings,
    private readonly database: Database,
    private readonly anchor: AnchorService,
  ) {
    this.keys = checkpointKeysOf(settings);
  }

  /** Throws unless the stored tree begins with the tree that was signed. */
  async assertHolds(signed: TreeHead, holder: string): Promise<void> {
    const size = await treeSize(this.database);
    if (size < signed.size) {
      const message = `The ledger is behind ${holder}: it has ${size} records, and ${signed.size} were signed.`;
      throw new CheckpointMismatch('truncated', message, { first: size, last: signed.size - 1 });
    }
    if ((await readEdge(this.database, signed.size)).tree.root() !== signed.root)
      throw new CheckpointMismatch(
        'rewritten',
        `The ledger's first ${signed.size} records are at odds with ${holder}.`,
      );
  }

  /** The checkpoints that the database and this process hold, each checked against the stored tree. */
  async ownCheckpoints(): Promise<Checkpoint[]> {
    const stored = await newestCheckpoint(this.database);
    const opened = stored && tryCheckpoint(stored.note, this.keys);
    if (opened instanceof FormatError)
      throw new CheckpointMismatch('checkpoint', `The newest checkpoint ${opened.message}.`);
    const own = [this.remembered, opened?.root === this.remembered?.root ? undefined : opened].filter(
      (one) => !!one,
    );
    for (const checkpoint of own) await this.assertHolds(checkpoint, 'its own checkpoint');
    return own;
  }

  /** Takes over a checkpoint that another replica, or this ledger before a restore, put in the anchor. */
  async adopt(segment: OpenedSegment): Promise<void> {
    await this.assertHolds(segment, 'its anchor');
    await this.store(segment, segment.checkpoint, segment.start);
  }

  /**
   * Signs the committed records from `start` on. The anchor gets the checkpoint before anyone else can see it,
   * so a restored ledger finds it there. Returns the size that it reached.
   */
  async sign(start: number, size: number): Promise<number> {
    const leaves = await this.readLeaves(start, Math.min(size, start + SEGMENT_LEAVES));
    const { tree } = await readEdge(this.database, start);
    for (const { hash } of leaves) tree.append(hash);
    const head = { size: tree.size, root: tree.root() };
    const segment = { start, leaves, checkpoint: await this.noteFor(head) };
    if (!(await this.anchor.add(segment))) return start;
    await this.store(head, segment.checkpoint, start);
    return head.size;
  }

  /** For as long as the anchor does not answer. */
  async signUnanchored(size: number): Promise<void> {
    const head = { size, root: (await readEdge(this.database, size)).tree.root() };
    await this.store(head, await this.noteFor(head));
  }

  private async noteFor(head: TreeHead): Promise<string> {
    for (const other of await this.ownCheckpoints()) await this.assertConsistent(head, other);
    const { signingKey, previousKey } = this.settings;
    const keys = previousKey && previousKey.kid !== signingKey.kid ? [signingKey, previousKey] : [signingKey];
    return signCheckpoint(
      { ...head, origin: originOf(this.settings) },
      keys.map((key) => key.privateKey),
    );
  }

  private async assertConsistent(one: TreeHead, other: TreeHead): Promise<void> {
    const [older, newer] = one.size < other.size ? [one, other] : [other, one];
    const proof = await readProof(this.database, planConsistency(older.size, newer.size));
    if (!provesConsistency(proof, older, newer))
      throw new CheckpointMismatch(
        'tree',
        `The stored tree does not lead from ${older.size} records to ${newer.size}.`,
      );
  }

  private async readLeaves(start: number, end: number): Promise<AnchorSegment['leaves']> {
    const [rows, announcements] = await Promise.all([
      readLeaves(this.database, start, end),
      readAnnouncements(this.database),
    ]);
    const own = new Map(announcements.map(({ index, record }) => [index, fromRecord(record)]));
    return Array.from({ length: end - start }, (_, offset) => {
      const row = rows[offset];
      if (row?.index !== start + offset || !row.hash) throw new MissingHash(start + offset);
      const signed = own.get(row.index);
      return { hash: row.hash, id: row.id, message: signed && toMessage(signed) };
    });
  }

  private async store({ size, root }: TreeHead, note: string, anchoredFrom?: number): Promise<void> {
    await this.database.query(
      `WITH stored AS (INSERT INTO checkpoints (size, note) VALUES ($1, $2) ON CONFLICT DO NOTHING)
       UPDATE head SET anchored_from = greatest(anchored_from, $3) WHERE $4`,
      [size, note, anchoredFrom, this.anchor.isConfigured],
    );
    if (size > (this.remembered?.size ?? 0))
      this.remembered = { origin: originOf(this.settings), size, root };
  }
}
