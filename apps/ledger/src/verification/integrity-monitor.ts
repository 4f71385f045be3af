import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import type { LedgerReport, LedgerVerification } from '#contracts';
import { ConsumerLag, countOf, Database, listHoles } from '#eventing';
import { FormatError, MAX_LISTED, tryCheckpoint } from '#ledger-proofs';
import { Metrics, PollingWorker, Problem, SETTINGS } from '#service';
import { AlertsService } from '../alerts/alerts.service.js';
import { readHead } from '../chain/head.js';
import { CheckpointWorker } from '../checkpoints/checkpoint.worker.js';
import { newestCheckpoint } from '../checkpoints/stored-checkpoints.js';
import { readRecords } from '../chain/stored-records.js';
import { checkpointKeysOf, type LedgerSettings } from '../settings.js';
import { WitnessWorker } from '../witnesses/witness.worker.js';
import { FullPass, isOfHole } from './full-pass.js';
import { LastPassRepository } from './last-pass.repository.js';
import type { RowCheck } from './row-check.js';

const INTERVAL_MS = 2_000;
const ANSWER_WITHIN_MS = 20_000;
const BROKER_WAIT_MS = 2_000;
const CATCH_UP_MS = 10_000;

/** Events that are on their way leave gaps too: for a moment, a stream can lie in two partitions. */
const hasOnlyGaps = ({ faults }: LedgerReport): boolean =>
  faults.length > 0 && faults.every(({ kind }) => kind === 'gap');

/** Verifies the ledger unasked: new records as they are signed, and the whole of it at intervals, which a restart does not reset. */
@Injectable()
export class IntegrityMonitor extends PollingWorker {
  private latest: LedgerVerification | undefined;
  private rows: RowCheck | undefined;
  /** Before this, gaps are not looked at again, so that passes take at most a tenth of the time. */
  private gapsDueAtMs = 0;
  private wholePassAtMs = Date.now();
  private running: Promise<unknown> = Promise.resolve();
  private queued: Promise<LedgerVerification> | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: LedgerSettings,
    private readonly database: Database,
    private readonly checkpoints: CheckpointWorker,
    private readonly fullPass: FullPass,
    private readonly lastPass: LastPassRepository,
    private readonly alerts: AlertsService,
    private readonly consumerLag: ConsumerLag,
    private readonly witnesses: WitnessWorker,

    metrics: Metrics,
  ) {
    super('Verifying the ledger', INTERVAL_MS);
    this.addMetrics(metrics);
  }

  override async onApplicationShutdown(): Promise<void> {
    await super.onApplicationShutdown();
    await this.running;
  }

  /** The last finished pass. It stands for what came since, because a bad new record sets off another. */
  async lastVerification(): Promise<LedgerVerification> {
    const { latest } = this;
    const missesHalt = latest?.intact === true && (await readHead(this.database)).haltedReason !== null;
    const missesHole = latest?.intact === true && (await listHoles(this.database)).length > 0;
    return latest && !missesHalt && !missesHole ? this.withLag(latest) : this.verify();
  }

  /** A pass that begins after this call or, where that takes too long, the last one that finished. */
  async verify(): Promise<LedgerVerification> {
    const checkpoint = await this.checkpoints.checkpointCovering();
    if (!checkpoint && !this.latest && (await readHead(this.database)).haltedReason === null)
      throw Problem.unavailable('The ledger has not signed its first checkpoint yet. Ask again.');
    const patience = sleep(ANSWER_WITHIN_MS, undefined, { ref: false }).then(() => this.latest);
    const verification = await Promise.race([this.nextPass(), patience]);
    if (!verification)
      throw Problem.unavailable('The first pass over the ledger is still running. Ask again later.');
    return this.withLag(verification);
  }

  private async withLag(verification: LedgerVerification): Promise<LedgerVerification> {
    const behind = await Promise.race([
      this.consumerLag.messages().catch(() => null),
      sleep(BROKER_WAIT_MS, null, { ref: false }),
    ]);
    return { ...verification, behind };
  }

  /** Waits briefly until what has been published by now is chained and signed. */
  private async catchUp(): Promise<void> {
    const ends = await this.consumerLag.ends().catch(() => []);
    const deadline = Date.now() + CATCH_UP_MS;
    while (Date.now() < deadline && !(await this.consumerLag.hasReached(ends))) await sleep(100);
    await this.checkpoints.checkpointCovering();
  }

  /** Passes run one at a time, and all who ask during one share the next. */
  private nextPass(): Promise<LedgerVerification> {
    if (this.queued) return this.queued;
    const pass = this.running.then(() => {
      this.queued = undefined;
      return this.pass();
    });
    this.running = pass.catch(() => undefined);
    return (this.queued = pass);
  }

  private get isWholePassDue(): boolean {
    return Date.now() - this.wholePassAtMs >= this.settings.fullPassSeconds * 1_000;
  }

  private async pass(): Promise<LedgerVerification> {
    const verifiedAt = new Date().toISOString();
    const wholeAnchor = this.isWholePassDue || this.latest?.intact === false;
    const startedAtMs = Date.now();
    let result = await this.fullPass.run({ wholeAnchor });
    if (hasOnlyGaps(result.report) && (await listHoles(this.database)).length === 0)
      result = await this.catchUp().then(() => this.fullPass.run({ wholeAnchor }));
    const { report, rows } = result;
    this.gapsDueAtMs = Date.now() + 10 * (Date.now() - startedAtMs);
    if (wholeAnchor) this.wholePassAtMs = Date.now();
    this.rows = rows;
    this.latest = { ...report, verifiedAt };
    if (!report.intact) this.checkpoints.distrust();
    // One alert for each kind of fault: a thousand would bury the first.
    const firstOfKind = new Map(report.faults.toReversed().map((fault) => [fault.kind, fault]));
    for (const fault of firstOfKind.values()) await this.alerts.raiseOnce(fault);
    await this.saveProgress();
    return this.latest;
  }

  protected async run(stopping: AbortSignal): Promise<void> {
    const { isOpen, haltedReason, signedSize } = await readHead(this.database);
    if (!isOpen && haltedReason === null) {
      // A recovery is about to change what the last pass found.
      if (this.latest?.intact === false) this.rows = undefined;
    } else if (signedSize > 0 || haltedReason !== null) {
      if (haltedReason === null && (!this.latest || (this.latest.intact && this.isWholePassDue)))
        await this.resume();
      if (
        this.isWholePassDue ||
        (await this.haveRefusalsChanged()) ||
        (await this.mayHaveOtherGaps(signedSize)) ||
        !(await this.checkNewRecords(stopping))
      )
        await this.nextPass();
    }
  }

  /** Takes over from an earlier process, or from a replica that has made the pass which is due. */
  private async resume(): Promise<void> {
    const { latest } = this;
    const last = await this.lastPass.load();
    if (!last || this.latest !== latest || (latest && last.wholePassAtMs <= this.wholePassAtMs)) return;
    ({ verification: this.latest, rows: this.rows, wholePassAtMs: this.wholePassAtMs } = last);
  }

  private async saveProgress(): Promise<void> {
    const { latest: verification, rows, wholePassAtMs } = this;
    if (verification && rows) await this.lastPass.save({ verification, rows, wholePassAtMs });
  }

  private async haveRefusalsChanged(): Promise<boolean> {
    const reported = this.latest?.faults.filter(({ kind }) => kind === 'witness') ?? [];
    const isListed = (this.latest?.faultCount ?? 0) <= MAX_LISTED;
    return isListed && reported.length !== (await this.witnesses.faults()).length;
  }

  /** A hole has been found since the last pass, or records have come that may have closed its gaps. */
  private async mayHaveOtherGaps(signedSize: number): Promise<boolean> {
    const { latest } = this;
    const hasHole = (await listHoles(this.database)).length > 0;
    if (!latest || latest.intact) return hasHole;
    return (
      hasOnlyGaps(latest) &&
      !hasHole &&
      Date.now() >= this.gapsDueAtMs &&
      (signedSize > latest.records || latest.faults.some(isOfHole))
    );
  }

  /** False when it takes a full pass to say what is wrong. Signatures were checked as the events came in. */
  private async checkNewRecords(stopping: AbortSignal): Promise<boolean> {
    const { rows } = this;
    if (!rows || this.latest?.intact === false) return rows !== undefined;
    const stored = await newestCheckpoint(this.database);
    if (!stored || stored.size <= rows.tree.size) return true;
    const checkpoint = tryCheckpoint(stored.note, checkpointKeysOf(this.settings));
    for await (const page of readRecords(this.database, rows.tree.size, stored.size)) {
      if (stopping.aborted) return true;
      if (!page.every((row) => rows.accepts(row))) return false;
    }
    if (checkpoint instanceof FormatError || checkpoint.root !== rows.tree.root()) return false;
    await this.saveProgress();
    return true;
  }

  private addMetrics(metrics: Metrics): void {
    const isHalted = async (): Promise<boolean> => (await readHead(this.database)).haltedReason !== null;
    const gauges: [string, string, () => number | Promise<number>][] = [
      [
        'intact',
        '0 when a fault has been found or the ledger is halted',
        async () => Number(this.latest?.intact !== false && !(await isHalted())),
      ],
      [
        'halted',
        '1 while the ledger signs nothing because it disagrees with what it signed',
        async () => Number(await isHalted()),
      ],
      ['faults', 'Faults that the last full pass found', () => this.latest?.faultCount ?? 0],
      ['records', 'Records in the chain', async () => (await readHead(this.database)).size],
      ['verified_records', 'Records that this replica has verified', () => this.rows?.tree.size ?? 0],
      [
        'waiting_events',
        'Events received but not chained, during a halt or a recovery',
        () => countOf(this.database, 'waiting'),
      ],
      [
        'full_pass_age_seconds',
        'Time since the last finished full pass began',
        () => (Date.now() - Date.parse(this.latest?.verifiedAt ?? '')) / 1_000,
      ],
    ];
    for (const [name, help, measure] of gauges) metrics.gauge(`outlay_ledger_${name}`, help, measure);
  }
}
