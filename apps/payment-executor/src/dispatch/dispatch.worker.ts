import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import {
  causeOf,
  Database,
  EventStore,
  publicationOf,
  type OutboxPosition,
  type ServiceStore,
} from '#eventing';
import { PayPalClient } from '#paypal-client';
import { PollingWorker, SERVICE_STORE, SETTINGS } from '#service';
import { CircuitBreaker } from './circuit-breaker.js';
import { ExecutorTelemetry } from '../executions/executor-telemetry.js';
import type { CallResult } from '../rails/call-result.js';
import type { ResultFor } from '../rails/rail.js';
import { Pace } from '../rules/pace.js';
import { callPayPal, groupJobs, type JobGroup } from './call.js';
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

/** Keeps a bounded number of calls at PayPal. Each runs by itself, so a slow one holds only its own place. */
@Injectable()
export class DispatchWorker extends PollingWorker {
  private readonly breaker = new CircuitBreaker();
  private readonly leased = new Map<string, Job>();
  private readonly calls = new Set<Promise<void>>();
  private readonly finished: FinishedJob[] = [];
  private readonly alarms = new Set<number>();

  constructor(
    @Inject(SETTINGS) private readonly settings: ExecutorSettings,
    @Inject(SERVICE_STORE) private readonly store: ServiceStore,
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
      pace: new Pace(this.settings.payoutCallsPerMinute),
      hasBroker: this.store.transport.isIndependent,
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
    for (const group of groupJobs(jobs)) this.start(group, clearance);
    this.telemetry.committed(executions);
    if (shortestWaitMs <= TIMED_WAIT_MS) this.wakeIn(shortestWaitMs);
    return wasFull;
  }

  /** Many runs wait for the same free call, and share a timer. */
  private wakeIn(delayMs: number): void {
    const slot = Math.ceil((Date.now() + delayMs) / GATHER_MS);
    if (this.alarms.has(slot)) return;
    this.alarms.add(slot);
    setTimeout(
      () => {
        this.alarms.delete(slot);
        this.wake();
      },
      slot * GATHER_MS - Date.now(),
    ).unref();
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

  private start(jobs: JobGroup, clearance: Clearance): void {
    const call = this.perform(jobs, clearance).then((finished) => {
      this.calls.delete(call);
      this.breaker.note((finished[0] as FinishedJob).result);
      this.finished.push(...finished);
      this.wake();
    });
    this.calls.add(call);
    for (const job of jobs) this.leased.set(job.approval.paymentId, job);
  }

  private async perform(jobs: JobGroup, clearance: Clearance): Promise<FinishedJob[]> {
    const isUnpublished = jobs[0].step.kind === 'send' && !(await clearance.isPublished);
    const done = this.telemetry.startCall(jobs);
    const answer: CallResult | ResultFor = isUnpublished
      ? {
          kind: 'deferred',
          detail: 'The broker was not seen to have the attempt until it was too late to send.',
        }
      : await this.call(jobs, clearance);
    const finished = jobs.map((job) => ({
      ...job,
      unpublishedOn: isUnpublished ? clearance.incarnation : undefined,
      result: {
        ...(typeof answer === 'function' ? answer(job.approval.paymentId) : answer),
        attempt: job.step.kind === 'send' ? job.step.attempt : undefined,
      },
    }));
    done(finished.map(({ result }) => result));
    return finished;
  }

  private async call(jobs: JobGroup, clearance: Clearance): Promise<CallResult | ResultFor> {
    try {
      return await callPayPal(this.paypal, jobs, clearance);
    } catch (error) {
      return { kind: 'unknown', detail: causeOf(error) };
    }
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
