import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Counter } from 'prom-client';
import type { SubmissionResult } from '#contracts';
import { Conflict, Database, EventStore, isConflict, isDefect, type Sql, type Transaction } from '#eventing';
import { deploymentMark, Metrics, SETTINGS, StorageQuotaWorker } from '#service';
import { InForceService } from '../mandates/in-force.service.js';
import type { PolicySettings } from '../settings.js';
import { TAKE_LOCKS, type Guard } from '../locks.js';
import { StoredState } from '../state/stored-state.js';
import { DecisionBatch, type BatchServices } from './decision-batch.js';
import type { DecisionRequest } from './request.js';

/** A state that has rested for longer has likely been overtaken by a booking, so it is read again. */
const MAX_IDLE_MS = 100;
/** After a loss, others are writing under these mandates too, and waiting at their locks is cheaper than signing twice. */
const LOCKING_MS = 1_000;
/** Streams, payees and recipients in memory. */
const MAX_NAMES = 20_000;

/**
 * Each shared budget, payee and account has a version in `locks`, which rises whenever someone locks it. This guard holds
 * nothing while a batch is judged: it notes the versions, and the commit fails unless they are still the same.
 */
export class Versions {
  private readonly known = new Map<string, number>();
  private readonly inUse = new Set<string>();

  get size(): number {
    return this.known.size;
  }

  readonly note: Guard = async (sql, names) => {
    for (const name of names) this.inUse.add(name);
    const lacking = [...new Set(names)].filter((name) => !this.known.has(name));
    if (lacking.length === 0) return;
    for (const name of lacking) this.known.set(name, 0);
    const rows = await sql.query<{ name: string; version: string }>(
      'SELECT name, version FROM locks WHERE name = ANY($1)',
      [lacking],
    );
    for (const { name, version } of rows) this.known.set(name, Number(version));
  };

  /** Gives the step that locks the names noted since the last call. The next batch may count on that step from now on. */
  claim(): (sql: Sql) => Promise<unknown> {
    const names = [...this.inUse];
    const versions = names.map((name) => (this.known.get(name) ?? 0) + 1);
    names.forEach((name, at) => this.known.set(name, versions[at] as number));
    this.inUse.clear();
    return (sql) =>
      sql.query(
        `WITH taken AS (${TAKE_LOCKS} RETURNING name, version)
         SELECT assert_current(NOT EXISTS (
           SELECT name, version FROM taken EXCEPT SELECT * FROM unnest($1::text[], $2::bigint[])))`,
        [names, versions],
      );
  }
}

/** The spending state of busy mandates, with the versions at which it is true once its batches have committed. */
class Memory {
  /** The last position of each root mandate's stream. The next event is signed for the one after it. */
  readonly heads = new Map<string, number>();
  readonly versions = new Versions();
  readonly state = new StoredState(this.versions.note);
  readonly uncommitted = new Set<DecisionBatch>();
  usedAt = performance.now();
  hasLost = false;

  get isWorthKeeping(): boolean {
    const isBusy = this.uncommitted.size > 0 || performance.now() - this.usedAt < MAX_IDLE_MS;
    return isBusy && !this.hasLost && this.heads.size + this.versions.size < MAX_NAMES;
  }
}

/**
 * Decides a batch from the state in memory while the last one commits, and commits on condition that nobody else has changed
 * what it read. A batch that loses is read and judged again, this time under locks.
 */
@Injectable()
export class DecisionWriter {
  private memory = new Memory();
  private lockingUntil = 0;
  private askedAt = -Infinity;
  private readonly oneAtATime = pLimit(1);
  private readonly services: BatchServices;
  private readonly batches: Counter<'result'>;

  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    inForce: InForceService,
    quota: StorageQuotaWorker,
    metrics: Metrics,
    @Inject(SETTINGS) settings: PolicySettings,
  ) {
    this.services = { inForce, quota, settings, mark: deploymentMark(settings.deployment) };
    this.batches = metrics.counter(
      'outlay_decision_batches_total',
      'Batches of decisions: committed from memory, lost to another writer, or judged under locks.',
      ['result'],
    );
  }

  /** One transaction, which is run again after a conflict. `opening` is SQL that begins it. */
  async write(
    requests: readonly DecisionRequest[],
    { opening = '', locks }: { opening?: string; locks: boolean },
  ): Promise<SubmissionResult[]> {
    this.askedAt = performance.now();
    const options = { opening, reusePlans: true, readsFirst: true };
    if (!locks && performance.now() >= this.lockingUntil) {
      try {
        return await this.database.transaction((tx) => this.fromMemory(tx, requests), {
          ...options,
          attempts: 1,
        });
      } catch (error) {
        if (!isConflict(error)) throw error;
      }
    }
    return this.database.transaction((tx) => this.underLocks(tx, requests), options);
  }

  /** For one step of long work, which may hold locks that others need. While proposals come, it rests as long as it worked. */
  async givingWay<Result>(step: () => Promise<Result>): Promise<Result> {
    const startedAt = performance.now();
    const result = await step();
    if (this.askedAt > startedAt - MAX_IDLE_MS)
      await sleep(Math.min(LOCKING_MS, performance.now() - startedAt));
    return result;
  }

  /** It commits. `check` runs once the streams are locked, and undoes the batch if it throws. */
  async underLocks(
    tx: Transaction,
    requests: readonly DecisionRequest[],
    check?: () => Promise<unknown>,
  ): Promise<SubmissionResult[]> {
    const batch = new DecisionBatch(this.services, new StoredState());
    try {
      const commit = await batch.decide(tx, requests, async (ids) => {
        const [streams] = await Promise.all([this.eventStore.lock(tx, ids), check?.()]);
        return streams;
      });
      await commit();
    } catch (error) {
      batch.refundQuota();
      throw error;
    }
    this.batches.inc({ result: 'locked' });
    return batch.results;
  }

  private async fromMemory(
    tx: Transaction,
    requests: readonly DecisionRequest[],
  ): Promise<SubmissionResult[]> {
    const { batch, committed } = await this.oneAtATime(async () => {
      if (!this.memory.isWorthKeeping) {
        await this.memory.state.saved.catch(() => undefined);
        this.memory = new Memory();
      }
      const { memory } = this;
      const { state, heads, versions, uncommitted } = memory;
      const batch = new DecisionBatch(this.services, state);
      const lose = (error: unknown): never => {
        memory.hasLost = true;
        this.lockingUntil = performance.now() + LOCKING_MS;
        this.batches.inc({ result: 'lost' });
        batch.refundQuota();
        // A state that was read without locks may break a rule of the database, or of the code.
        throw isDefect(error) ? new Conflict('The state in memory was not usable', { cause: error }) : error;
      };
      const unsaved = [...uncommitted].flatMap(({ decided }) => decided);
      const commit = await batch
        .decide(tx, requests, (ids) => this.eventStore.expect(tx, ids, heads), unsaved)
        .catch(lose);
      const claim = versions.claim();
      uncommitted.add(batch);
      const committed = state.saved
        .then(() => commit(claim))
        .then(() => {
          uncommitted.delete(batch);
          memory.usedAt = performance.now();
        }, lose);
      // The next batch builds on this one, so it falls with it, for whatever reason this fell.
      state.saved = committed.catch(() => Promise.reject(new Conflict('An earlier batch was lost')));
      state.saved.catch(() => undefined);
      return { batch, committed };
    });
    await committed;
    this.batches.inc({ result: 'committed' });
    return batch.results;
  }
}
