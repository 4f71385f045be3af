import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import {
  CloudEventEnvelope,
  isEarlierStatus,
  type LedgerTrace,
  type PaymentStatus,
  type StoredRecord,
} from '#contracts';
import { Database } from '#eventing';
import {
  fromRecord,
  parseJsonAs,
  planInclusion,
  toBundleLines,
  verifyBundle,
  type VerifierKey,
} from '#ledger-proofs';
import { Problem, SETTINGS, Shutdown } from '#service';
import { WitnessWorker } from '../witnesses/witness.worker.js';
import { readAnnouncements, recordFinder } from '../chain/stored-records.js';
import { MissingHash, readPlans } from '../chain/stored-tree.js';
import { checkpointKeysOf, type LedgerSettings } from '../settings.js';
import { fieldsOf, idRef, listedIn, paymentIdOf, runRef } from '../chain/refs.js';
import type { ChainedEvent } from './records.js';
import {
  decisionIn,
  isFirstHand,
  ownReferencesIn,
  termsRefsOf,
  traceView,
  type Gathered,
} from './trace-view.js';

const MAX_RECORDS = 1_000;
const CATCH_UP_MS = 2_000;
const POLL_MS = 50;
/** A record older than this is not waiting for others. */
const FRESH_MS = 30_000;

/** Finds the records behind a reference, and proves them. */
@Injectable()
export class TraceService {
  private readonly keys: VerifierKey[];

  constructor(
    @Inject(SETTINGS) settings: LedgerSettings,
    private readonly database: Database,
    private readonly witnesses: WitnessWorker,
    private readonly shutdown: Shutdown,
  ) {
    this.keys = checkpointKeysOf(settings);
  }

  /** The ledger runs a moment behind the answers that callers get, so it waits briefly for what is on its way. */
  async trace(reference: string, expectedStatus?: PaymentStatus): Promise<LedgerTrace> {
    for (const deadline = Date.now() + CATCH_UP_MS; ; await sleep(POLL_MS)) {
      const rows = new Map<number, StoredRecord>();
      const gathered = await this.gather(reference, rows);
      const view = traceView(gathered);
      const isLate = Date.now() > deadline || this.shutdown.signal.aborted;
      if (
        !isLate &&
        (awaitsDecision(gathered, view) || (expectedStatus && isEarlierStatus(view.status, expectedStatus)))
      )
        continue;
      if (rows.size === 0) throw Problem.notFound('No record has this reference.');
      return { ...view, proof: await this.prove([...rows.values()], gathered) };
    }
  }

  /** Adds the records that it reads to `rows`. */
  private async gather(reference: string, rows: Map<number, StoredRecord>): Promise<Gathered> {
    const findRecords = recordFinder(this.database, MAX_RECORDS);
    const find = async (refs: readonly string[]): Promise<ChainedEvent[]> => {
      const found = await findRecords(refs);
      for (const row of found) rows.set(row.index, row);
      return found.flatMap(toChained);
    };
    const direct = await find([idRef(reference), runRef(reference)]);
    const paymentId = direct
      .filter(isFirstHand)
      .map(({ event }) => paymentIdOf(event))
      .find(Boolean);
    let records = direct;
    if (paymentId) {
      const own = paymentId === reference ? direct : await find([idRef(paymentId)]);
      const references = ownReferencesIn(own);
      const all = references.length === 0 ? own : await find([paymentId, ...references].map(idRef));
      // A batch or a capture can be shared with other payments, whose records are not part of this trace.
      records = all.filter(
        (record) =>
          !isFirstHand(record) ||
          paymentIdOf(record.event) === paymentId ||
          listedIn(record.event).includes(paymentId),
      );
    }
    const run = decisionIn(records)?.data.run;
    if (run) records = [...records, ...(await find([runRef(run.id)]))];
    const terms = await find(termsRefsOf(records));
    return { reference, paymentId, records, terms, direct };
  }

  private async prove(
    read: readonly StoredRecord[],
    { records, terms }: Gathered,
  ): Promise<LedgerTrace['proof']> {
    const used = new Set([...records, ...terms].map(({ index }) => index));
    // A record that cannot be read stays in, so that the proof fails and does not merely lack it.
    const told = read.filter((row) => used.has(row.index) || toChained(row).length === 0);
    const size = Math.max(...told.map(({ index }) => index)) + 1;
    const checkpoint = await this.witnesses.cosignedCovering(size);
    const unproven = { checkpoint: checkpoint?.note ?? null, records: [], verified: false, complete: false };
    if (!checkpoint) return unproven;
    const keys = (await readAnnouncements(this.database)).filter(({ index }) => index < size);
    const rows = [...keys, ...told]
      .filter(({ index }) => index < checkpoint.size)
      .sort((a, b) => a.index - b.index);
    try {
      const proofs = await readPlans(
        this.database,
        rows.map(({ index }) => planInclusion(index, checkpoint.size)),
      );
      const proven = rows.map(({ index, record }, at) => ({ index, record, proof: proofs[at] ?? [] }));
      const bundle = { checkpoint: checkpoint.note, records: proven };
      const { intact } = verifyBundle(toBundleLines({ ...bundle, paymentId: null, text: null }), this.keys);
      const isCovered = checkpoint.size >= size;
      return { ...bundle, verified: intact && isCovered, complete: isCovered && read.length < MAX_RECORDS };
    } catch (error) {
      if (error instanceof MissingHash) return unproven;
      throw error;
    }
  }
}

function toChained({ index, record }: StoredRecord): ChainedEvent[] {
  const event = parseJsonAs(CloudEventEnvelope, fromRecord(record)?.text ?? '');
  return event ? [{ index, event }] : [];
}

/** An outcome or a webhook can be chained before the decision that it follows from, and an item always is before its run's. */
function awaitsDecision({ records }: Gathered, { run }: Pick<LedgerTrace, 'run'>): boolean {
  const standsAlone = records.some(({ event }) => {
    const { checkId, findingId, expectedPaymentId } = fieldsOf(event.data);
    return checkId ?? findingId ?? expectedPaymentId;
  });
  if (run ? (run.decision ?? run.end) : decisionIn(records) || standsAlone) return false;
  return records.every(({ event }) => Date.now() - Date.parse(event.time) < FRESH_MS);
}
