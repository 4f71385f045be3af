import { Inject, Injectable } from '@nestjs/common';
import { API } from '#api';
import type { Histogram } from 'prom-client';
import {
  actorOf,
  INTERNAL_ROUTES,
  isInFlight,
  type Caller,
  type Check,
  type Payment,
  type Submission,
  type SubmissionResult,
} from '#contracts';
import { Database, EventStore, type NewEvent, type SignedEvent } from '#eventing';
import { Batcher, Metrics, Problem, SETTINGS, StorageQuotaWorker, Tracing } from '#service';
import { sha256Hex } from '#signing';
import { UpstreamsService } from '../upstreams/upstreams.service.js';
import type { GatewaySettings } from '../settings.js';
import { readIdempotencyKey, readProposal } from './read-proposal.js';
import { SubmissionQueue } from './submission-queue.js';

export interface PaymentOptions extends Pick<Submission, 'asSent'> {
  readonly idempotencyKey: unknown;
  readonly waitSeconds: number;
  readonly traceparent: string | undefined;
}

const DECISION_CALL = { repeatable: true, timeoutMs: 15_000 };

/** Takes proposals from REST, MCP and the PayPal front alike, and hands them to `mandate-policy` in batches. */
@Injectable()
export class ProposalsService {
  private readonly submissions: SubmissionQueue;
  private readonly refusals = new Batcher<NewEvent, SignedEvent>({
    run: (newEvents) => this.database.transaction((tx) => this.eventStore.record(tx, newEvents)),
    maxBatch: 256,
  });
  private readonly latency: Histogram;

  constructor(
    private readonly upstreams: UpstreamsService,
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly tracing: Tracing,
    private readonly quota: StorageQuotaWorker,
    metrics: Metrics,
    @Inject(SETTINGS) settings: GatewaySettings,
  ) {
    // The queue only forms batches. `DecisionsService.decide` answers each, with a result for every proposal.
    this.submissions = new SubmissionQueue((texts) => {
      const body = Buffer.from(`[${texts.join(',')}]`);
      return upstreams.ask('mandate-policy', INTERNAL_ROUTES.decide, { ...DECISION_CALL, body });
    }, 2 * settings.policyUrls.length);
    this.latency = metrics.histogram('outlay_decision_seconds', 'From a proposal to its durable decision.');
  }

  async pay(
    body: Buffer,
    caller: Caller,
    options: PaymentOptions,
  ): Promise<{ payment: Payment; replayed: boolean }> {
    const proposal = await this.read(body, caller, 'payments', readProposal);
    const idempotencyKey = readIdempotencyKey(options.idempotencyKey);
    const { payment, replayed } = await this.submit<{ payment: Payment; replayed: boolean }>({
      caller,
      proposal,
      idempotencyKey,
      traceparent: options.traceparent,
      asSent: options.asSent,
    });
    const { waitSeconds } = options;
    return {
      payment: waitSeconds === 0 ? payment : await this.awaitOutcome(payment, caller, waitSeconds),
      replayed,
    };
  }

  async awaitOutcome(payment: Payment, caller: Caller, seconds: number): Promise<Payment> {
    // A person must act on a hold or an order, and the agent needs to hear that now.
    if (!isInFlight(payment.status) || payment.status === 'awaiting_payer') return payment;
    // `since` is not public, so the route's query lacks it.
    const wait = { ...API.payments.get({ id: payment.id }), query: { wait: seconds, since: payment.status } };
    // The decision stands whatever happens to the wait.
    return this.upstreams.askPolicy(wait, { caller }).catch(() => payment);
  }

  async check(body: Buffer, caller: Caller): Promise<Check> {
    return (
      await this.submit<{ check: Check }>({
        caller,
        proposal: await this.read(body, caller, 'checks', readProposal),
      })
    ).check;
  }

  /** A body that cannot be read is on the record too, by its hash. */
  async read<Read>(
    body: Buffer,
    caller: Caller,
    route: string,
    reader: (body: Buffer) => Read,
  ): Promise<Read> {
    try {
      return reader(body);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const slowed = this.quota.refusalOf(caller.name);
      if (slowed) throw slowed;
      const data = { route, bodyHash: sha256Hex(body), status: error.status, by: actorOf(caller) };
      const { message } = await this.refusals.submit(
        { type: 'request.refused', stream: `caller/${caller.name}`, data },
        caller.name,
      );
      this.quota.charge(caller.name, Buffer.byteLength(message));
      throw error;
    }
  }

  async submit<Expected extends SubmissionResult>(submission: Submission): Promise<Expected> {
    const { name } = submission.caller;
    this.submissions.assertRoomFor(name);
    const span = this.tracing.span('propose', submission.traceparent);
    const startedAt = performance.now();
    try {
      const result = await this.submissions.submit({ ...submission, traceparent: span.traceparent });
      if ('problem' in result) throw Problem.from(result.problem);
      this.latency.observe((performance.now() - startedAt) / 1_000);
      return result as Expected;
    } finally {
      span.end({ 'outlay.agent': name });
    }
  }
}
