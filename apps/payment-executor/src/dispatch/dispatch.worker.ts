import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { causeOf, Database, EventStore, type ServiceStore } from '#eventing';
import { PayPalClient } from '#paypal-client';
import { PollingWorker, SERVICE_STORE, SETTINGS } from '#service';
import { ExecutorTelemetry } from '../executions/executor-telemetry.js';
import { renewLeases } from '../executions/work.repository.js';
import type { Answer } from '../rails/call-result.js';
import { batchPrefixOf } from '../rules/batch-ids.js';
import { Pace } from '../rules/pace.js';
import type { Job } from '../rules/steps.js';
import { policyOf, type ExecutorSettings } from '../settings.js';
import { callPayPal, groupJobs, type JobGroup } from './call.js';
import { CircuitBreaker } from './circuit-breaker.js';
import { ClearanceService, STOPPED, type Clearance } from './clearance.service.js';
import { resultOfJob, type FinishedCall } from './finished-calls.js';
import { LostPaymentsService } from './lost-payments.service.js';
import { processBatch } from './process-batch.js';

const POLL_MS = 1_000;
/** Waits up to this long are timed exactly; longer ones are left to the poll. */
const TIMED_WAIT_MS = 5_000;
/** Lets the answers to a batch's calls gather, so that the next batch records them together. */
const GATHER_MS = 15;
const DRAIN_MS = 10_000;

/** When a batch's calls may be made, by this replica's own clock, which may be wrong. */
interface Window {
  /** Absent where the batch only reads. */
  readonly clearance: Promise<Clearance> | undefined;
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
  private readonly finished: FinishedCall[] = [];
  private readonly alarms = new Set<number>();

  constructor(
    @Inject(SETTINGS) private readonly settings: ExecutorSettings,
    @Inject(SERVICE_STORE) private readonly store: ServiceStore,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly paypal: PayPalClient,
    private readonly clearances: ClearanceService,
    private readonly lostPayments: LostPaymentsService,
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

  private async batch(room: number): Promise<boolean> {
    const { leaseMs, deployment, signingKey } = this.settings;
    // Answers stay queued until a commit is confirmed; applying one twice changes nothing.
    const finished = [...this.finished];
    // Counted from before the transaction, so it ends no later than the lease in the database.
    const startedAt = Date.now();
    const sendBy = startedAt + leaseMs;
    const input = {
      finished,
      room,
      comparedOn: this.lostPayments.comparedOn,
      // Not random, so that a database from before its first batch finds the same numbers.
      firstPrefix: batchPrefixOf(hash('sha256', `${deployment} ${signingKey.kid}`)),
      leased: [...this.leased.keys()],
      leaseMs,
      policy: policyOf(this.settings),
      pace: new Pace(this.settings.payoutCallsPerMinute),
      hasBroker: this.store.transport.isIndependent,
    };
    const { jobs, executions, alerts, wasFull, shortestWaitMs, outbox, mustCompare } =
      await this.database.transaction((tx) => processBatch(tx, this.eventStore, input), { reusePlans: true });
    for (const { approval } of this.finished.splice(0, finished.length).flatMap((call) => call.jobs))
      this.leased.delete(approval.paymentId);
    if (jobs.length > 0) this.breaker.noteCall(Date.now(), Math.random());
    const paymentIds = jobs.map(({ approval }) => approval.paymentId);
    const window = {
      clearance: outbox && this.clearances.clear(outbox, paymentIds, sendBy),
      incarnation: outbox?.incarnation,
      sendBy,
      offsetMs: startedAt - (executions[0]?.now ?? startedAt),
    };
    for (const group of groupJobs(jobs)) this.start(group, window);
    for (const reason of alerts) this.logger.error({ reason }, 'Payments wait for a person');
    this.telemetry.committed(executions);
    if (shortestWaitMs <= TIMED_WAIT_MS) this.wakeIn(shortestWaitMs);
    return (mustCompare !== undefined && (await this.lostPayments.look(mustCompare))) || wasFull;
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

  private start(jobs: JobGroup, window: Window): void {
    const call = this.perform(jobs, window).then((finished) => {
      this.calls.delete(call);
      this.finished.push(finished);
      this.wake();
    });
    this.calls.add(call);
    for (const job of jobs) this.leased.set(job.approval.paymentId, job);
  }

  private async perform(jobs: JobGroup, window: Window): Promise<FinishedCall> {
    const clearance = jobs[0].step.kind === 'send' ? await window.clearance : undefined;
    if (clearance && clearance.kind !== 'cleared') {
      const withheld = this.withhold(jobs, clearance.detail);
      if (clearance.kind === 'withheld') return withheld;
      this.breaker.note({ kind: 'deferred', detail: clearance.detail });
      return { ...withheld, unpublishedOn: window.incarnation };
    }
    if (jobs.some(({ approval }) => clearance?.stopped.has(approval.paymentId)))
      return this.withhold(jobs, STOPPED);
    const done = this.telemetry.startCall(jobs);
    const answer = await callPayPal(this.paypal, jobs, { ...window, ...clearance }).catch(
      (error: unknown): Answer => ({ kind: 'unknown', detail: causeOf(error) }),
    );
    this.breaker.note(resultOfJob(answer, jobs[0]));
    done(jobs.map((job) => resultOfJob(answer, job)));
    return { jobs, answer };
  }

  private withhold(jobs: JobGroup, detail: string): FinishedCall {
    this.logger.warn({ paymentId: jobs[0].approval.paymentId, detail }, 'A call to PayPal was not made');
    return { jobs, answer: { kind: 'deferred', detail } };
  }

  async renewLeases(): Promise<void> {
    if (this.leased.size > 0)
      await renewLeases(this.database, [...this.leased.values()], this.settings.leaseMs);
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
