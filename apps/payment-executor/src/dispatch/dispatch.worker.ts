import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { causeOf, Database, EventStore, publicationOf, type OutboxPosition } from '#eventing';
import { PayPalClient } from '#paypal-client';
import { PollingWorker, SETTINGS } from '#service';
import { CircuitBreaker } from './circuit-breaker.js';
import { ExecutorTelemetry } from '../executions/executor-telemetry.js';
import type { CallResult } from '../rails/call-result.js';
import { PAYMENT_RAILS } from '../rails/index.js';
import { processBatch, type FinishedJob } from './process-batch.js';
import type { Job } from '../rules/steps.js';
import { policyOf, type ExecutorSettings } from '../settings.js';
import { renewLeases } from '../executions/work.repository.js';

const POLL_MS = 1_000;
/** Waits up to this long are timed exactly; longer ones are left to the poll. */
const TIMED_WAIT_MS = 5_000;
/** Lets the answers to a batch's calls gather, so that the next batch records them together. */
const GATHER_MS = 15;
const DRAIN_MS = 10_000;
const PUBLICATION_POLL_MS = { first: 5, longest: 200 };

/** When a batch's calls may be made, by this replica's own clock, which may be wrong. */
interface Clearance {
  readonly isPublished: Promise<boolean>;
  readonly incarnation: string | undefined;
  readonly sendBy: number;
  /** Turns an instant by the database's clock into one that is no later by ours. */
  readonly offsetMs: number;
}

/** Keeps a bounded number of payments at PayPal. Each call runs by itself, so a slow one holds only its own place. */
@Injectable()
export class DispatchWorker extends PollingWorker {
  private readonly breaker = new CircuitBreaker();
  private readonly leased = new Map<string, Job>();
  private readonly calls = new Set<Promise<void>>();
  private readonly finished: FinishedJob[] = [];

  constructor(
    @Inject(SETTINGS) private readonly settings: ExecutorSettings,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly paypal: PayPalClient,
    private readonly telemetry: ExecutorTelemetry,
  ) {
    super('Paying', POLL_MS);
  }

  override async onApplicationShutdown(): Promise<void> {
    await super.onApplicationShutdown();
    await this.drain();
  }

  protected async run(): Promise<boolean> {
    const free = this.settings.concurrency - this.calls.size;
    const wasFull = await this.batch(this.breaker.allow(free, Date.now()));
    if (this.calls.size > 1) await sleep(GATHER_MS);
    return wasFull;
  }

  private async batch(free: number): Promise<boolean> {
    const { leaseMs } = this.settings;
    // Answers stay queued until a commit is confirmed; applying one twice changes nothing.
    const finished = [...this.finished];
    // A payer's approval is followed at once by a capture, which needs its place kept.
    const room = free - finished.filter(({ result }) => result.kind === 'uncaptured_order').length;
    // Counted from before the transaction, so it ends no later than the lease in the database.
    const startedAt = Date.now();
    const sendBy = startedAt + leaseMs;
    const input = {
      finished,
      room,
      leased: [...this.leased.keys()],
      leaseMs,
      policy: policyOf(this.settings),
    };
    const { jobs, executions, wasFull, shortestWaitMs, outbox } = await this.database.transaction((tx) =>
      processBatch(tx, this.eventStore, input),
    );
    for (const { approval } of this.finished.splice(0, finished.length))
      this.leased.delete(approval.paymentId);
    if (jobs.length > 0) this.breaker.noteCall(Date.now(), Math.random());
    const clearance = {
      isPublished: outbox ? this.awaitPublication(outbox, sendBy) : Promise.resolve(true),
      incarnation: outbox?.incarnation,
      sendBy,
      offsetMs: startedAt - (executions[0]?.now ?? startedAt),
    };
    for (const job of jobs) this.start(job, clearance);
    this.telemetry.committed(executions);
    if (shortestWaitMs <= TIMED_WAIT_MS) setTimeout(() => this.wake(), shortestWaitMs).unref();
    return wasFull;
  }

  /** A database can forget an attempt in a failover. The broker then still has it, so the payment is not freed as never sent. */
  private async awaitPublication(outbox: OutboxPosition, sendBy: number): Promise<boolean> {
    for (let pauseMs = PUBLICATION_POLL_MS.first; Date.now() < sendBy; pauseMs *= 1.3) {
      await sleep(Math.min(pauseMs, PUBLICATION_POLL_MS.longest));
      const publication = await publicationOf(this.database, outbox).catch(() => 'queued');
      if (publication !== 'queued') return publication === 'published';
    }
    return false;
  }

  private start(job: Job, clearance: Clearance): void {
    const { approval } = job;
    const call = this.perform(job, clearance).then((finished) => {
      this.calls.delete(call);
      this.breaker.note(finished.result);
      this.finished.push(finished);
      this.wake();
    });
    this.calls.add(call);
    this.leased.set(approval.paymentId, job);
  }

  private async perform(job: Job, clearance: Clearance): Promise<FinishedJob> {
    const attempt = job.step.kind === 'send' ? job.step.attempt : undefined;
    if (attempt !== undefined && !(await clearance.isPublished)) {
      const detail = 'The broker was not seen to have the attempt until it was too late to send.';
      const result = await this.telemetry.around(job, () =>
        Promise.resolve({ kind: 'deferred', attempt, detail }),
      );
      return { ...job, result, unpublishedOn: clearance.incarnation };
    }
    const result = await this.telemetry.around(job, () =>
      this.call(job, clearance).catch((error: unknown) => ({
        kind: 'unknown',
        attempt,
        detail: causeOf(error),
      })),
    );
    return { ...job, result };
  }

  private call({ approval, step, ids }: Job, { sendBy, offsetMs }: Clearance): Promise<CallResult> {
    const rail = PAYMENT_RAILS[approval.terms.rail];
    if (step.kind === 'read') return rail.read(this.paypal, ids);
    const notAfter = Math.min(sendBy, (step.notAfter ?? Infinity) + offsetMs);
    return rail
      .send(this.paypal, { ...step, ids, notAfter })
      .then((result) => ({ ...result, attempt: step.attempt }));
  }

  async renewLeases(): Promise<void> {
    const held = [...this.leased].map(([paymentId, { claim }]) => ({ paymentId, claim }));
    if (held.length > 0) await renewLeases(this.database, held, this.settings.leaseMs);
  }

  /** Records the answers to the calls in flight. One that takes too long is broken off, and recorded as unknown. */
  private async drain(): Promise<void> {
    const cutOff = setTimeout(() => void this.paypal.close(), DRAIN_MS);
    try {
      while (this.leased.size > 0) {
        await Promise.all(this.calls);
        await this.batch(0);
      }
    } catch (error) {
      this.logger.warn(
        { cause: causeOf(error), payments: this.leased.size },
        'Stopping with answers unrecorded; PayPal will be asked again',
      );
    } finally {
      clearTimeout(cutOff);
      await this.paypal.close();
    }
  }
}
