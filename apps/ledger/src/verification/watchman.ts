import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import type { LedgerVerification } from '#contracts';
import { Database } from '#eventing';
import { FormatError, tryCheckpoint } from '#ledger-proofs';
import { Metrics, Problem, SETTINGS, Workers } from '#service';
import { Alerts } from '../alerts.js';
import { readHead } from '../chain/head.js';
import { Keeper } from '../chain/keeper.js';
import { newestCheckpoint } from '../chain/stored-checkpoints.js';
import { readRecords } from '../chain/stored-tree.js';
import { checkpointKeysOf, type LedgerSettings } from '../settings.js';
import { FullPass } from './full-pass.js';
import type { RowCheck } from './row-check.js';

const INTERVAL_MS = 2_000;
const ANSWER_WITHIN_MS = 20_000;

/** Verifies the ledger unasked: new records as they are signed, and the whole of it at start and at intervals. */
@Injectable()
export class Watchman {
  private latest: LedgerVerification | undefined;
  private rows: RowCheck | undefined;
  private wholePassAtMs = Date.now();
  private running: Promise<unknown> = Promise.resolve();
  private queued: Promise<LedgerVerification> | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: LedgerSettings,
    private readonly database: Database,
    private readonly keeper: Keeper,
    private readonly fullPass: FullPass,
    private readonly alerts: Alerts,
    workers: Workers,
    metrics: Metrics,
  ) {
    workers.every('Verifying the ledger', INTERVAL_MS, (stopping) => this.round(stopping));
    workers.onStop(async () => void (await this.running));
    this.addMetrics(metrics);
  }

  /** The last finished pass. It stands for what came since, because a bad new record sets off another. */
  async lastVerification(): Promise<LedgerVerification> {
    const { latest } = this;
    const missesHalt = latest?.intact === true && (await readHead(this.database)).haltedReason !== null;
    return latest && !missesHalt ? latest : this.verify();
  }

  /** A pass that begins after this call or, where that takes too long, the last one that finished. */
  async verify(): Promise<LedgerVerification> {
    const checkpoint = await this.keeper.checkpointCovering();
    if (!checkpoint && !this.latest && (await readHead(this.database)).haltedReason === null)
      throw Problem.unavailable('The ledger has not signed its first checkpoint yet. Ask again.');
    const answered = new AbortController();
    const patience = sleep(ANSWER_WITHIN_MS, undefined, answered).then(
      () => this.latest,
      () => undefined,
    );
    const verification = await Promise.race([this.nextPass(), patience]).finally(() => answered.abort());
    if (!verification)
      throw Problem.unavailable('The first pass over the ledger is still running. Ask again later.');
    return verification;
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
    const { report, rows } = await this.fullPass.run({ wholeAnchor });
    if (wholeAnchor) this.wholePassAtMs = Date.now();
    this.rows = rows;
    this.latest = { ...report, verifiedAt };
    if (!report.intact) this.keeper.distrust();
    // One alert for each kind of fault: a thousand would bury the first.
    const firstOfKind = new Map(report.faults.toReversed().map((fault) => [fault.kind, fault]));
    for (const fault of firstOfKind.values()) await this.alerts.raiseOnce(fault);
    return this.latest;
  }

  private async round(stopping: AbortSignal): Promise<void> {
    const { isOpen, haltedReason, signedSize } = await readHead(this.database);
    if (!isOpen && haltedReason === null) {
      // A recovery is about to change what the last pass found.
      if (this.latest?.intact === false) this.rows = undefined;
    } else if (signedSize > 0 || haltedReason !== null) {
      if (this.isWholePassDue || !(await this.checkNewRecords(stopping))) await this.nextPass();
    }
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
    return !(checkpoint instanceof FormatError) && checkpoint.root === rows.tree.root();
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
        () => this.countWaiting(),
      ],
      [
        'full_pass_age_seconds',
        'Time since the last finished full pass began',
        () => (Date.now() - Date.parse(this.latest?.verifiedAt ?? '')) / 1_000,
      ],
    ];
    for (const [name, help, measure] of gauges) metrics.gauge(`outlay_ledger_${name}`, help, measure);
  }

  private async countWaiting(): Promise<number> {
    const [row] = await this.database.query<{ count: number }>('SELECT count(*)::int AS count FROM waiting');
    return row?.count ?? 0;
  }
}
