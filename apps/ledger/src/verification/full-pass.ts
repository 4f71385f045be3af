import { Inject, Injectable } from '@nestjs/common';
import { TOPIC_WRITERS, type Hole, type LedgerFault, type LedgerReport } from '#contracts';
import { causeOf, Database, listHoles } from '#eventing';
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
import { AnchorService } from '../anchor/anchor.service.js';
import { readHead, type Head } from '../chain/head.js';
import { CheckpointSigner } from '../checkpoints/checkpoint-signer.js';
import { exportEndOf, newestCheckpoint, type StoredCheckpoint } from '../checkpoints/stored-checkpoints.js';
import { readRecords } from '../chain/stored-records.js';
import { checkpointKeysOf, type LedgerSettings } from '../settings.js';
import { WitnessWorker } from '../witnesses/witness.worker.js';
import { RowCheck } from './row-check.js';

const EARLIER_CHECKPOINTS = 1_000;

const CONTENT_FAULTS = ['gap', 'duplicate', 'unapproved', 'cap'];
const INCOMPLETE = 'The ledger is incomplete';

export const isOfHole = ({ message }: LedgerFault): boolean => message.startsWith(INCOMPLETE);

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
    private readonly anchor: AnchorService,
    private readonly signer: CheckpointSigner,
    private readonly witnesses: WitnessWorker,
    private readonly shutdown: Shutdown,
  ) {}

  /** The anchor's newest root shows that something is wrong; its leaves, which are slow to read, show where. */
  async run({ wholeAnchor }: { wholeAnchor: boolean }): Promise<PassResult> {
    // Whatever is compared with the database is read before it, so that honest growth never looks like a cut.
    const { remembered } = this.signer;
    const anchor = await this.readAnchor(await readHead(this.database), wholeAnchor);
    const head = await readHead(this.database);
    const kept = [remembered, anchor.newest].filter((checkpoint) => !!checkpoint);
    const options = { keys: checkpointKeysOf(this.settings), kept, anchor: anchor.leaves };
    const end = await this.endOfPass(head, anchor.newest);
    const holes = await listHoles(this.database);
    const { report: found, rows } = await this.verify(end, options);
    const report = withHoles(found, [...holes, ...(await listHoles(this.database))]);
    if (!report.intact && !wholeAnchor && this.anchor.isConfigured) return this.run({ wholeAnchor: true });
    const halt = head.haltedReason !== null && report.intact && !anchor.fault;
    const more: LedgerFault[] = halt
      ? [{ kind: 'anchor', message: head.haltedReason }]
      : anchor.fault
        ? [anchor.fault]
        : [];
    more.push(...(await this.witnesses.faults()));
    const unchecked = [...report.unchecked, ...(anchor.unchecked ? [anchor.unchecked] : [])];
    if (head.size > end.size)
      unchecked.push(`The ${head.size - end.size} records after the newest checkpoint are unanchored.`);
    if (anchor.newest && anchor.newest.size < (remembered?.size ?? 0))
      unchecked.push(`The anchor has only the first ${anchor.newest.size} records so far.`);
    if (!this.anchor.isConfigured)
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
      await verifier.add(page.map(({ record }) => record || ' '));
      for (const row of page) {
        const message = `The hashes or the index stored beside record ${row.index} are wrong.`;
        if (!rows.accepts(row))
          storage.add(faultAt({ index: row.index, line: rows.tree.size }, 'tree', message));
      }
    }
    await verifier.add([await exportEndOf(this.database, end, EARLIER_CHECKPOINTS)]);
    const report = await verifier.finish();
    // An altered record disagrees with the hashes beside it too, which adds nothing.
    const isAltered = report.faults.some(({ kind }) => !CONTENT_FAULTS.includes(kind));
    return { report: isAltered ? report : withFaults(report, storage.listed, storage.count), rows };
  }

  private async readAnchor({ anchoredFrom }: Head, whole: boolean): Promise<FromAnchor> {
    if (!this.anchor.isConfigured) return {};
    let newest: OpenedSegment | undefined;
    try {
      const leaves = whole ? await this.anchor.allLeaves(this.shutdown.signal) : undefined;
      newest = await this.anchor.newestSegment(anchoredFrom ?? 0);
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

/** While events are known to be missing, what their absence causes accuses nobody. */
function withHoles(report: LedgerReport, holes: readonly Hole[]): LedgerReport {
  if (holes.length === 0) return report;
  const kept = report.faults.filter(({ kind }) => !CONTENT_FAULTS.includes(kind));
  // A ledger that was altered or restored is recovered, and not filled.
  if (kept.length > 0)
    return { ...report, faults: kept, faultCount: report.faultCount - (report.faults.length - kept.length) };
  const incomplete = [...new Map(holes.map((hole) => [hole.topic, hole])).values()].map(
    ({ topic, messages }): LedgerFault => ({
      kind: 'gap',
      message: `${INCOMPLETE}: it lacks ${messages} messages of the topic ${topic}, which the broker dropped unread or a restore lost. They are being fetched from ${TOPIC_WRITERS[topic]}.`,
    }),
  );
  return withFaults({ ...report, faults: [], faultCount: 0 }, incomplete, incomplete.length);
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
