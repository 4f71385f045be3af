import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { LedgerFault } from '#contracts';
import { causeOf, Database } from '#eventing';
import { FormatError } from '#ledger-proofs';
import { Metrics, PollingWorker } from '#service';
import { AlertsService } from '../alerts/alerts.service.js';
import { AnchorService } from '../anchor/anchor.service.js';
import { Backlog } from '../chain/backlog.js';
import { readHead, type Head } from '../chain/head.js';
import { CheckpointMismatch, CheckpointSigner } from './checkpoint-signer.js';
import { Sequencer } from '../chain/sequencer.js';
import { newestCheckpoint, type StoredCheckpoint } from './stored-checkpoints.js';
import { MissingHash, treeSize } from '../chain/stored-tree.js';

const IDLE_INTERVAL_MS = 1_000;
/** Bounds the number of checkpoints, and of files in the anchor, while staying well within a second. */
const CHECKPOINT_PAUSE_MS = 250;
/** An anchor that takes longer catches up later, and holds no checkpoint back. */
const ANCHOR_WAIT_MS = 1_000;
const COVER_WAIT_MS = 2_000;
const COVER_POLL_MS = 25;

/** Keeps chain, checkpoints and anchor level with each other, and halts the ledger when they cannot be. */
@Injectable()
export class CheckpointWorker extends PollingWorker {
  /** How many leaves the anchor is known to hold. */
  private anchoredSize = 0;
  private isAnchorDown = false;
  private coveredAtMs = Date.now();
  /** The write to the anchor that is under way, and how long a checkpoint still waits for it. */
  private anchoring: { readonly done: Promise<void>; readonly patience: Promise<'late'> } | undefined;

  constructor(
    private readonly database: Database,
    private readonly sequencer: Sequencer,
    private readonly signer: CheckpointSigner,
    private readonly backlog: Backlog,
    private readonly anchor: AnchorService,
    private readonly alerts: AlertsService,

    metrics: Metrics,
  ) {
    super('Signing a checkpoint', IDLE_INTERVAL_MS);
    sequencer.onWork = () => this.wake();
    metrics.gauge(
      'outlay_ledger_checkpoint_age_seconds',
      'Time since a signed, anchored checkpoint last covered every record; near 0 in an idle ledger',
      () => (Date.now() - this.coveredAtMs) / 1_000,
    );
  }

  /** The newest checkpoint, after a short wait for one that covers the first `size` records: by default, all. */
  async checkpointCovering(size?: number): Promise<StoredCheckpoint | undefined> {
    const wanted = size ?? Math.max(1, await treeSize(this.database));
    for (const deadline = Date.now() + COVER_WAIT_MS; ; await sleep(COVER_POLL_MS)) {
      const checkpoint = await newestCheckpoint(this.database);
      if ((checkpoint?.size ?? 0) >= wanted || Date.now() > deadline) return checkpoint;
    }
  }

  /** Has the database compared with the anchor again before anything more is chained. */
  distrust(): void {
    this.sequencer.trustedSize = undefined;
    this.wake();
  }

  protected async run(): Promise<boolean> {
    const startedAtMs = Date.now();
    const head = await readHead(this.database);
    if (head.haltedReason !== null) return false;
    try {
      const { trustedSize = Infinity } = this.sequencer;
      if (!head.isOpen || head.size < Math.max(trustedSize, head.signedSize)) return await this.open(head);
      await this.cover(head, startedAtMs);
    } catch (error) {
      const fault = faultOf(error);
      if (!fault) throw error;
      await this.halt(fault);
    }
    return false;
  }

  /** Says whether it got further, and so whether to go on at once. */
  private async open(head: Head): Promise<boolean> {
    await this.anchoring?.done.catch(() => undefined);
    this.anchoring = undefined;
    // Without an anchor, a recovery accepts that what was signed after the backup is lost.
    if (head.restoring) this.signer.remembered = undefined;
    this.anchoredSize = await this.findInAnchor(head);
    const blocked = await this.followAnchor(head.restoring);
    if (blocked !== undefined) return blocked;
    if (!head.restoring) await this.signer.ownCheckpoints();
    this.sequencer.trustedSize = this.signer.remembered?.size ?? 0;
    await this.backlog.drain();
    return true;
  }

  /** Segments chain by their roots, so one that agrees with the database vouches for all before it. */
  private async findInAnchor({ anchoredFrom, restoring, size }: Head): Promise<number> {
    if (anchoredFrom === null || !this.anchor.isConfigured) return 0;
    const segment = await this.anchor.segmentAt(anchoredFrom);
    if (restoring && (!segment || segment.size > size)) {
      await this.database.query('UPDATE head SET anchored_from = NULL');
      return 0;
    }
    if (!segment)
      throw new FormatError(`lacks the segment from record ${anchoredFrom} on, which this ledger wrote`);
    await this.signer.adopt(segment);
    return segment.size;
  }

  /** Undefined once it is at the anchor's end; before that, whether records could be restored. */
  private async followAnchor(restoring: boolean): Promise<boolean | undefined> {
    for (;;) {
      const segment = await this.anchor.segmentAt(this.anchoredSize);
      if (!segment) return undefined;
      if (restoring && (await treeSize(this.database)) < segment.size) return this.backlog.restore(segment);
      await this.signer.adopt(segment);
      this.anchoredSize = segment.size;
    }
  }

  private async cover(head: Head, startedAtMs: number): Promise<void> {
    const { size, signedSize } = head;
    const wasBehind = (this.anchor.isConfigured ? this.anchoredSize : signedSize) < size;
    if (!wasBehind) this.coveredAtMs = startedAtMs;
    else if (!(await this.coverInAnchor(head, startedAtMs)) && signedSize < size)
      await this.signer.signUnanchored(size);
    if (this.sequencer.trustedSize !== undefined)
      this.sequencer.trustedSize = this.signer.remembered?.size ?? 0;
    if (!wasBehind) return;
    await sleep(CHECKPOINT_PAUSE_MS);
    this.wake();
  }

  /** False while the anchor is slow or down. */
  private async coverInAnchor({ size, signedSize }: Head, startedAtMs: number): Promise<boolean> {
    const write = async (): Promise<void> => {
      await this.followAnchor(false);
      const start = this.anchor.isConfigured ? this.anchoredSize : signedSize;
      if (start < size) this.anchoredSize = await this.signer.sign(start, size);
      if (Math.max(start, this.anchoredSize) >= size) this.coveredAtMs = startedAtMs;
    };
    this.anchoring ??= { done: write(), patience: sleep(ANCHOR_WAIT_MS, 'late' as const, { ref: false }) };
    try {
      if ((await Promise.race([this.anchoring.done, this.anchoring.patience])) === 'late') return false;
    } catch (error) {
      this.anchoring = undefined;
      if (faultOf(error)) throw error;
      if (!this.isAnchorDown)
        this.logger.warn({ cause: causeOf(error) }, 'The anchor failed and will be retried');
      this.isAnchorDown = true;
      return false;
    }
    this.anchoring = undefined;
    this.isAnchorDown = false;
    return true;
  }

  private async halt(fault: LedgerFault): Promise<void> {
    const message = `${fault.message} The ledger signs nothing further until "outlay recover ledger" has run.`;
    this.sequencer.trustedSize = undefined;
    await this.database.transaction(async (tx) => {
      const halted = await tx.query(
        'UPDATE head SET halted_reason = $1, open_incarnation = NULL WHERE halted_reason IS NULL RETURNING 1',
        [message],
      );
      if (halted.length > 0) await this.alerts.raise(tx, { ...fault, message });
    });
  }
}

/** Anything else is an outage. */
function faultOf(error: unknown): LedgerFault | undefined {
  if (error instanceof CheckpointMismatch) return { kind: error.kind, message: error.message, ...error.span };
  if (error instanceof MissingHash) return { kind: 'tree', message: error.message };
  if (error instanceof FormatError) return { kind: 'anchor', message: `The anchor ${error.message}.` };
  return undefined;
}
