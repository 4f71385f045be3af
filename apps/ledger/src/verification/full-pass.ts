import { Inject, Injectable } from '@nestjs/common';
import type { LedgerFault, LedgerReport } from '#contracts';
import { causeOf, Database } from '#eventing';
import {
  ExportVerifier,
  faultAt,
  FaultList,
  FormatError,
  MAX_LISTED,
  type OpenedSegment,
  type SignedLeaves,
  type VerifyOptions,
} from '#ledger-proofs';
import { SETTINGS, Shutdown } from '#service';
import { Anchoring } from '../anchor/anchoring.js';
import { readHead, type Head } from '../chain/head.js';
import { Notary } from '../chain/notary.js';
import { exportEndOf, newestCheckpoint, type StoredCheckpoint } from '../chain/stored-checkpoints.js';
import { readRecords } from '../chain/stored-tree.js';
import { checkpointKeysOf, type LedgerSettings } from '../settings.js';
import { RowCheck } from './row-check.js';

const EARLIER_CHECKPOINTS = 1_000;

export interface PassResult {
  readonly report: LedgerReport;
  /** Stands where the pass ended. */
  readonly rows: RowCheck;
}

interface FromAnchor {
  readonly newest?: OpenedSegment | undefined;
  readonly leaves?: SignedLeaves | undefined;
  readonly fault?: LedgerFault;
  readonly unchecked?: string;
}

/** Runs the offline verifier over the tables, with the anchor as the evidence kept elsewhere. */
@Injectable()
export class FullPass {
  constructor(
    @Inject(SETTINGS) private readonly settings: LedgerSettings,
    private readonly database: Database,
    private readonly anchoring: Anchoring,
    private readonly notary: Notary,
    private readonly shutdown: Shutdown,
  ) {}

  /** The anchor's newest root shows that something is wrong; its leaves, which are slow to read, show where. */
  async run({ wholeAnchor }: { wholeAnchor: boolean }): Promise<PassResult> {
    // Whatever is compared with the database is read before it, so that honest growth never looks like a cut.
    const { remembered } = this.notary;
    const anchor = await this.readAnchor(await readHead(this.database), wholeAnchor);
    const head = await readHead(this.database);
    const kept = [remembered, anchor.newest].filter((checkpoint) => !!checkpoint);
    const options = { keys: checkpointKeysOf(this.settings), kept, anchor: anchor.leaves };
    const end = await this.endOfPass(head, anchor.newest);
    const { report, rows } = await this.verify(end, options);
    if (!report.intact && !wholeAnchor && this.anchoring.isConfigured) return this.run({ wholeAnchor: true });
    const halt = head.haltedReason !== null && report.intact && !anchor.fault;
    const more: LedgerFault[] = halt
      ? [{ kind: 'anchor', message: head.haltedReason }]
      : anchor.fault
        ? [anchor.fault]
        : [];
    const unchecked = [...report.unchecked, ...(anchor.unchecked ? [anchor.unchecked] : [])];
    if (head.size > end.size)
      unchecked.push(`The ${head.size - end.size} records after the newest checkpoint are unanchored.`);
    if (!this.anchoring.isConfigured)
      unchecked.push('There is no anchor: a rollback while the ledger is stopped goes unseen.');
    return { report: withFaults({ ...report, unchecked }, more, more.length), rows };
  }

  /** A checkpoint reaches the anchor a moment before the database. */
  private async endOfPass({ size }: Head, anchored: OpenedSegment | undefined): Promise<StoredCheckpoint> {
    const stored = (await newestCheckpoint(this.database)) ?? { size, note: '' };
    const isNewer = anchored && (anchored.size > stored.size || stored.note === '') && anchored.size <= size;
    return isNewer ? { size: anchored.size, note: anchored.checkpoint } : stored;
  }

  private async verify(end: StoredCheckpoint, options: VerifyOptions): Promise<PassResult> {
    const verifier = new ExportVerifier(options);
    const rows = new RowCheck();
    const storage = new FaultList();
    const signedSize = Math.max(end.size, ...(options.kept ?? []).map(({ size }) => size));
    for await (const page of readRecords(this.database, Number.MIN_SAFE_INTEGER, signedSize)) {
      this.shutdown.signal.throwIfAborted();
      for (const row of page) {
        verifier.add(row.record || ' ');
        const message = `The hashes or the index stored beside record ${row.index} are wrong.`;
        if (!rows.accepts(row))
          storage.add(faultAt({ index: row.index, line: rows.tree.size }, 'tree', message));
      }
    }
    verifier.add(await exportEndOf(this.database, end, EARLIER_CHECKPOINTS));
    const report = verifier.finish();
    // An altered record disagrees with the hashes beside it too, which adds nothing.
    const isAltered = report.faults.some(
      ({ kind }) => !['gap', 'duplicate', 'unapproved', 'cap'].includes(kind),
    );
    return { report: isAltered ? report : withFaults(report, storage.listed, storage.count), rows };
  }

  private async readAnchor({ anchoredFrom }: Head, whole: boolean): Promise<FromAnchor> {
    if (!this.anchoring.isConfigured) return {};
    let newest: OpenedSegment | undefined;
    try {
      const leaves = whole ? await this.anchoring.allLeaves(this.shutdown.signal) : undefined;
      newest = await this.anchoring.newestSegment(anchoredFrom ?? 0);
      const reach = whole ? (leaves?.checkpoint.size ?? 0) : Infinity;
      if (anchoredFrom !== null && (!newest || reach <= anchoredFrom))
        throw new FormatError(`lacks the segment from record ${Math.min(reach, anchoredFrom)} on`);
      return { newest, leaves };
    } catch (error) {
      this.shutdown.signal.throwIfAborted();
      if (error instanceof FormatError)
        return { newest, fault: { kind: 'anchor', message: `The anchor ${error.message}.` } };
      return { unchecked: `The anchor could not be read: ${causeOf(error)}` };
    }
  }
}

function withFaults(report: LedgerReport, faults: readonly LedgerFault[], count: number): LedgerReport {
  const faultCount = report.faultCount + count;
  return {
    ...report,
    intact: faultCount === 0,
    faults: [...report.faults, ...faults].slice(0, MAX_LISTED),
    faultCount,
  };
}
