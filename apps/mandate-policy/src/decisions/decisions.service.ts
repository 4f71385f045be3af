import { Inject, Injectable } from '@nestjs/common';
import type { Counter } from 'prom-client';
import { ROUTES, type Payment, type Submission, type SubmissionResult } from '#contracts';
import { causeOf, Database, EventTooLarge, isDefect, isUniqueViolation, EventStore } from '#eventing';
import {
  Batcher,
  forbiddenTo,
  Logger,
  Metrics,
  Problem,
  problemFor,
  SETTINGS,
  StorageQuotaWorker,
  Tracing,
} from '#service';
import { InForceService } from '../mandates/in-force.service.js';
import { MandateRepository } from '../mandates/mandate.repository.js';
import { RESPECT_FREEZE } from '../mandates/mandate-state.js';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import type { PolicySettings } from '../settings.js';
import { prepareRequest, type DecisionRequest } from './request.js';
import { DecisionBatch } from './decision-batch.js';

const MAX_BATCH = 256;
const MAX_WAITING = 8_192;

/** Decides all waiting proposals in one transaction, and answers none before it has committed. */
@Injectable()
export class DecisionsService {
  private readonly batcher = new Batcher<DecisionRequest, SubmissionResult>({
    run: (requests) => this.decideBatch(requests),
    maxBatch: MAX_BATCH,
    // The next batch is judged while the last commits. Under the same mandate it waits at the lock, with its reads sent.
    concurrency: 2,
  });
  private readonly counter: Counter<'verdict' | 'rule'>;

  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly mandates: MandateRepository,
    private readonly inForce: InForceService,
    private readonly payments: PaymentQueryService,
    private readonly tracing: Tracing,
    private readonly logger: Logger,
    private readonly quota: StorageQuotaWorker,
    metrics: Metrics,
    @Inject(SETTINGS) private readonly settings: PolicySettings,
  ) {
    this.counter = metrics.counter(
      'outlay_decisions_total',
      'Decisions on payments, by the rule that was named.',
      ['verdict', 'rule'],
    );
    this.counter.inc({ verdict: 'ALLOW', rule: 'none' }, 0);
  }

  async decide(submissions: readonly Submission[]): Promise<SubmissionResult[]> {
    if (this.batcher.waiting.jobs > MAX_WAITING)
      throw Problem.unavailable('Too many proposals are waiting. Send the same request again.');
    const records = await this.mandates.resolve(submissions.map(({ proposal }) => proposal.mandateId));
    return Promise.all(
      submissions.map(async (submission) => {
        const { roles } = ROUTES.proposals[submission.idempotencyKey === undefined ? 'check' : 'pay'];
        const refusal = forbiddenTo(submission.caller, roles);
        if (refusal) return { problem: refusal.toBody() };
        const span = this.tracing.span('decide', submission.traceparent);
        const request = prepareRequest(
          { ...submission, traceparent: span.traceparent },
          records.get(submission.proposal.mandateId),
        );
        const result = await this.batcher.submit(request, submission.caller.name).finally(() => span.end());
        if ('payment' in result && !result.replayed)
          this.counter.inc({ verdict: result.payment.verdict, rule: result.payment.rule ?? 'none' });
        return 'payment' in result
          ? { ...result, payment: await this.withSimilar(result.payment, submission) }
          : result;
      }),
    );
  }

  /** The decision stands whatever happens to this look-up, which only a few need. */
  private async withSimilar(payment: Payment, { caller }: Submission): Promise<Payment> {
    if (!/duplicate|rejected_before/.test(payment.reason ?? '')) return payment;
    return this.payments.get(payment.id, caller).catch(() => payment);
  }

  private async decideBatch(
    requests: readonly DecisionRequest[],
    retried = false,
  ): Promise<SubmissionResult[]> {
    const { eventStore, inForce, settings, quota } = this;
    try {
      return await this.database.transaction(
        (tx) => DecisionBatch.decideAll(tx, { eventStore, inForce, settings, quota }, requests),
        { opening: RESPECT_FREEZE, reusePlans: true },
      );
    } catch (error) {
      // Another replica took the same idempotency key under another mandate's lock; now its decision can be seen.
      if (isUniqueViolation(error) && !retried) return this.decideBatch(requests, true);
      if (!isDefect(error)) throw error;
      if (requests.length > 1) return this.decideOneByOne(requests);
      if (error instanceof EventTooLarge) return [{ problem: problemFor(error).toBody() }];
      this.logger.error({ cause: causeOf(error) }, 'A proposal could not be decided');
      return [
        {
          problem: new Problem(
            500,
            'internal',
            'The proposal could not be decided, and nothing was reserved.',
          ).toBody(),
        },
      ];
    }
  }

  /** One request that breaks a batch must not fail the others. */
  private async decideOneByOne(requests: readonly DecisionRequest[]): Promise<SubmissionResult[]> {
    const results: SubmissionResult[] = [];
    for (const request of requests) results.push(...(await this.decideBatch([request])));
    return results;
  }
}
