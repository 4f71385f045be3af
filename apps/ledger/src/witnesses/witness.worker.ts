import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import type { LedgerFault } from '#contracts';
import { causeOf, Database } from '#eventing';
import { planConsistency } from '#ledger-proofs';
import { Metrics, PollingWorker, SETTINGS } from '#service';
import { AlertsService } from '../alerts/alerts.service.js';
import { readHead } from '../chain/head.js';
import { readProof, treeSize } from '../chain/stored-tree.js';
import { CheckpointWorker } from '../checkpoints/checkpoint.worker.js';
import {
  mostCosigned,
  newestCosigned,
  signedCheckpoint,
  type StoredCheckpoint,
} from '../checkpoints/stored-checkpoints.js';
import type { LedgerSettings, Witness } from '../settings.js';
import { addCheckpoint } from './add-checkpoint.js';

const INTERVAL_MS = 500;
const RETRY_MS = 3_000;
const ALERT_AFTER_MS = 10_000;
const COSIGN_WAIT_MS = 2_000;
const POLL_MS = 50;
/** Another replica may get there first, each time. */
const ATTEMPTS = 5;

interface WitnessState extends Witness {
  /** What it has cosigned, as far as this process has heard from it. */
  size?: number;
  call?: Promise<void> | undefined;
  failingSinceMs?: number | undefined;
  retryAtMs?: number;
}

/** Sends the newest checkpoint to each witness, apart from all else: nothing that the ledger does waits for an answer. */
@Injectable()
export class WitnessWorker extends PollingWorker {
  readonly urls: readonly string[];
  private readonly witnesses: readonly WitnessState[];

  constructor(
    @Inject(SETTINGS) { witnesses = [] }: LedgerSettings,
    private readonly database: Database,
    private readonly checkpoints: CheckpointWorker,
    private readonly alerts: AlertsService,
    metrics: Metrics,
  ) {
    super('Asking the witnesses', witnesses.length === 0 ? 0 : INTERVAL_MS);
    this.witnesses = witnesses.map((witness) => ({ ...witness }));
    this.urls = witnesses.map(({ url }) => url);
    metrics.gauge(
      'outlay_ledger_witnesses_failing',
      'Witnesses that did not cosign the last checkpoint that they were sent',
      () => this.urls.length - this.answering().length,
    );
  }

  override async onApplicationShutdown(): Promise<void> {
    await super.onApplicationShutdown();
    await Promise.all(this.witnesses.flatMap(({ call }) => call ?? []));
  }

  newest(): Promise<StoredCheckpoint[]> {
    return newestCosigned(this.database, this.urls);
  }

  /** A checkpoint over the first `size` records, or all, after a short wait for the witnesses that are not known to fail. */
  async cosignedCovering(size?: number): Promise<StoredCheckpoint | undefined> {
    const wanted = size ?? Math.max(1, await treeSize(this.database));
    const checkpoint = await this.checkpoints.checkpointCovering(wanted);
    if (this.urls.length === 0 || (checkpoint?.size ?? 0) < wanted) return checkpoint;
    for (const deadline = Date.now() + COSIGN_WAIT_MS; ; await sleep(POLL_MS)) {
      const best = await mostCosigned(this.database, this.urls, wanted);
      if (this.answering().every(({ url }) => best?.by.includes(url)) || Date.now() > deadline)
        return best ?? checkpoint;
      this.wake();
    }
  }

  /** Each stands until its witness cosigns again, or is no longer listed. */
  async faults(): Promise<LedgerFault[]> {
    if (this.urls.length === 0) return [];
    return this.database.query<LedgerFault>(
      `SELECT 'witness' AS kind, message FROM witness_refusals WHERE witness = ANY($1) ORDER BY witness`,
      [this.urls],
    );
  }

  private answering(): WitnessState[] {
    return this.witnesses.filter(({ failingSinceMs }) => failingSinceMs === undefined);
  }

  protected async run(stopping: AbortSignal): Promise<void> {
    // A ledger that is being recovered is behind what its witnesses know, and has not forked.
    const { isOpen, signedSize } = await readHead(this.database);
    if (!isOpen || signedSize === 0) return;
    for (const witness of this.witnesses) {
      if (witness.call || witness.size === signedSize || Date.now() < (witness.retryAtMs ?? 0)) continue;
      witness.call = this.submit(witness, signedSize, stopping)
        .catch((error: unknown) => (stopping.aborted ? undefined : this.noteFailure(witness, error)))
        .catch((error: unknown) =>
          this.logger.warn({ cause: causeOf(error) }, 'An alert could not be raised'),
        )
        .finally(() => (witness.call = undefined));
    }
  }

  private async submit(witness: WitnessState, signedSize: number, stopping: AbortSignal): Promise<void> {
    let size = signedSize;
    let oldSize = Math.min(witness.size ?? 0, size);
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const note = await signedCheckpoint(this.database, size);
      const proof = oldSize === 0 ? [] : await readProof(this.database, planConsistency(oldSize, size));
      const answer = await addCheckpoint(witness, { oldSize, proof, note }, stopping);
      if (answer.kind === 'cosigned') return this.keep(witness, size, answer.lines);
      if (answer.kind === 'inconsistent' || answer.size === oldSize)
        return this.noteFork(witness, 'another history than this one');
      oldSize = answer.size;
      // A checkpoint is stored before any replica sends it, so by now the database has all that a witness can have seen.
      if (oldSize > size) size = (await readHead(this.database)).signedSize;
      if (oldSize > size) return this.noteFork(witness, 'more records than the ledger has');
    }
    throw new Error('It keeps naming another size');
  }

  private async keep(witness: WitnessState, size: number, lines: string): Promise<void> {
    await this.database.query(
      `WITH kept AS (INSERT INTO cosignatures (size, witness, lines) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING)
       DELETE FROM witness_refusals WHERE witness = $2`,
      [size, witness.url, lines],
    );
    Object.assign(witness, { size, failingSinceMs: undefined });
  }

  private async noteFork(witness: WitnessState, what: string): Promise<void> {
    this.backOff(witness);
    if (!(await readHead(this.database)).isOpen) return;
    await this.database.query(
      'INSERT INTO witness_refusals (witness, message) VALUES ($1, $2) ON CONFLICT DO NOTHING',
      [witness.url, `The witness ${witness.url} refuses the ledger's checkpoints: it has cosigned ${what}.`],
    );
  }

  private async noteFailure(witness: WitnessState, error: unknown): Promise<void> {
    const { url, failingSinceMs } = witness;
    const cause = causeOf(error);
    this.backOff(witness);
    if (failingSinceMs === undefined)
      this.logger.warn({ witness: url, cause }, 'A witness failed and will be retried');
    else if (Date.now() - failingSinceMs >= ALERT_AFTER_MS)
      await this.alerts.witnessFailed(
        url,
        `The witness ${url} does not cosign. ${cause}. Payments and the ledger go on.`,
      );
  }

  private backOff(witness: WitnessState): void {
    witness.failingSinceMs ??= Date.now();
    witness.retryAtMs = Date.now() + RETRY_MS;
  }
}
