import { setTimeout as sleep } from 'node:timers/promises';
import { Inject, Injectable } from '@nestjs/common';
import { causeOf, Database, Journal } from '#eventing';
import { PayPalClient } from '#paypal-client';
import { Logger, SETTINGS, Workers, type Worker } from '#service';
import { Brake } from './brake.js';
import { Observer } from './observer.js';
import { Rails } from './rails.js';
import { playRound, type FinishedJob, type Job } from './round.js';
import type { Report } from './rules/steps.js';
import { policyOf, type ExecutorSettings } from './settings.js';
import { renewLeases } from './store/work.js';

const POLL_MS = 1_000;
/** Waits up to this long are timed exactly; longer ones are left to the poll. */
const TIMED_WAIT_MS = 5_000;
/** Lets the answers to a round's calls gather, so that the next round records them together. */
const GATHER_MS = 15;
const DRAIN_MS = 10_000;

/** Keeps a bounded number of payments at PayPal. Each call runs by itself, so a slow one holds only its own place. */
@Injectable()
export class Dispatcher {
  private readonly worker: Worker;
  private readonly rails: Rails;
  private readonly brake = new Brake();
  private readonly inHand = new Map<string, Job>();
  private readonly calls = new Set<Promise<void>>();
  private readonly finished: FinishedJob[] = [];

  constructor(
    @Inject(SETTINGS) private readonly settings: ExecutorSettings,
    private readonly database: Database,
    private readonly journal: Journal,
    private readonly paypal: PayPalClient,
    private readonly observer: Observer,
    private readonly logger: Logger,
    workers: Workers,
  ) {
    this.rails = new Rails(paypal);
    this.worker = workers.every('Paying', POLL_MS, () => this.work());
    workers.every('Renewing leases', settings.leaseMs / 4, () => this.renew());
    workers.onStop(() => this.drain());
  }

  wake(): void {
    this.worker.wake();
  }

  private async work(): Promise<boolean> {
    const free = this.settings.concurrency - this.calls.size;
    const wasFull = await this.round(this.brake.allow(free, Date.now()));
    if (this.calls.size > 1) await sleep(GATHER_MS);
    return wasFull;
  }

  private async round(free: number): Promise<boolean> {
    const { leaseMs } = this.settings;
    // Answers stay queued until a commit is confirmed; hearing one twice changes nothing.
    const finished = [...this.finished];
    // A payer's approval is followed at once by a capture, which needs its place kept.
    const room = free - finished.filter(({ report }) => report.kind === 'uncaptured_order').length;
    // Counted from before the transaction, so it ends no later than the lease in the database.
    const sendBy = Date.now() + leaseMs;
    const input = {
      finished,
      room,
      inHand: [...this.inHand.keys()],
      leaseMs,
      policy: policyOf(this.settings),
    };
    const { jobs, turns, wasFull, shortestWaitMs } = await this.database.transaction((tx) =>
      playRound(tx, this.journal, input),
    );
    for (const { approval } of this.finished.splice(0, finished.length))
      this.inHand.delete(approval.paymentId);
    if (jobs.length > 0) this.brake.noteCall(Date.now(), Math.random());
    for (const job of jobs) this.start(job, sendBy);
    this.observer.committed(turns);
    if (shortestWaitMs <= TIMED_WAIT_MS) setTimeout(() => this.wake(), shortestWaitMs).unref();
    return wasFull;
  }

  private start(job: Job, sendBy: number): void {
    const { approval, step, ids } = job;
    const attempt = step.kind === 'send' ? step.attempt : undefined;
    const perform = (): Promise<Report> =>
      this.rails
        .perform(step, approval, ids, sendBy)
        .catch((error: unknown) => ({ kind: 'unknown', attempt, detail: causeOf(error) }));
    const call = this.observer.around(job, perform).then((report) => {
      this.calls.delete(call);
      this.brake.note(report);
      this.finished.push({ ...job, report });
      this.worker.wake();
    });
    this.calls.add(call);
    this.inHand.set(approval.paymentId, job);
  }

  private async renew(): Promise<void> {
    const held = [...this.inHand].map(([paymentId, { claim }]) => ({ paymentId, claim }));
    if (held.length > 0) await renewLeases(this.database, held, this.settings.leaseMs);
  }

  /** Records the answers to the calls in flight. One that takes too long is broken off, and recorded as unknown. */
  private async drain(): Promise<void> {
    const cutOff = setTimeout(() => void this.paypal.close(), DRAIN_MS);
    try {
      while (this.inHand.size > 0) {
        await Promise.all(this.calls);
        await this.round(0);
      }
    } catch (error) {
      this.logger.warn(
        { cause: causeOf(error), payments: this.inHand.size },
        'Stopping with answers unrecorded; PayPal will be asked again',
      );
    } finally {
      clearTimeout(cutOff);
      await this.paypal.close();
    }
  }
}
