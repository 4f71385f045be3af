import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { Counter } from 'prom-client';
import {
  documentIdsIn,
  ROUTES,
  type Document,
  SHARED_BATCH_PATIENCE_MS,
  type Payment,
  type Submission,
  type SubmissionResult,
} from '#contracts';
import { causeOf, Database, EventTooLarge, isDefect, isTimeout, isUniqueViolation } from '#eventing';
import { Batcher, forbiddenTo, Logger, Metrics, OwnBatches, Problem, problemFor, Tracing } from '#service';
import type { Addressed, MandateRecord } from '#spending';
import { readDocuments, type StoredDocuments } from '../documents/document-rows.js';
import { Turns } from '../turns.js';
import { ifVisibleTo, MandateRepository } from '../mandates/mandate.repository.js';
import { PaymentQueryService } from '../payments/payment-query.service.js';
import { AddressingService, type ToAddress } from './addressing.service.js';
import { prepareRequest, type DecisionRequest } from './request.js';
import { DecisionWriter } from './writer.js';

const MAX_BATCH = 256;
const MAX_WAITING = 8_192;
/** Of the pool, for agents that are tried alone after a timeout, and for those that are known to be slow. */
const CONNECTIONS = { alone: 3, apart: 3 };
const IMPATIENT = `SET LOCAL statement_timeout = ${SHARED_BATCH_PATIENCE_MS}`;

const SHORT_TEXT_BYTES = 16 * 1024;

/** An e-invoice is judged by its fields. */
const lacksText = (document: Document | undefined): boolean =>
  document?.hasText === true && document.text === '' && !document.invoice;

function toAddress(
  { caller, proposal: { mandateId, captureId }, addressing }: Submission,
  records: ReadonlyMap<string, MandateRecord>,
): ToAddress | undefined {
  return addressing && { mandate: ifVisibleTo(caller, records.get(mandateId)), addressing, captureId };
}

/** Decides all waiting proposals in one transaction, and answers none before it has committed. */
@Injectable()
export class DecisionsService {
  private readonly batcher = new Batcher<DecisionRequest, SubmissionResult>({
    run: (requests) => this.decideShared(requests),
    maxBatch: MAX_BATCH,
    // The next batch is judged while the last commits.
    concurrency: 2,
  });
  private readonly apart = new OwnBatches<DecisionRequest, SubmissionResult>({
    run: (requests) => this.apartLimit(() => this.decideBatch(requests, { locks: true })),
    maxBatch: MAX_BATCH,
  });
  private readonly aloneLimit = pLimit(CONNECTIONS.alone);
  private readonly apartLimit = pLimit(CONNECTIONS.apart);
  private readonly longTexts = new Turns(1);
  private readonly counter: Counter<'verdict' | 'rule'>;

  constructor(
    private readonly database: Database,
    private readonly writer: DecisionWriter,
    private readonly mandates: MandateRepository,
    private readonly addressing: AddressingService,
    private readonly payments: PaymentQueryService,
    private readonly tracing: Tracing,
    private readonly logger: Logger,
    metrics: Metrics,
  ) {
    this.counter = metrics.counter(
      'outlay_decisions_total',
      'Decisions on payments, by the rule that was named.',
      ['verdict', 'rule'],
    );
    this.counter.inc({ verdict: 'ALLOW', rule: 'none' }, 0);
  }

  async decide(submissions: readonly Submission[]): Promise<SubmissionResult[]> {
    const [first] = submissions;
    // A call with `isApart` holds one agent's proposals only.
    const { jobs } = first?.isApart ? this.apart.waitingIn(first.caller.name) : this.batcher.waiting;
    if (jobs > MAX_WAITING)
      throw Problem.unavailable('Too many proposals are waiting. Send the same request again.');
    const [records, documents] = await Promise.all([
      this.mandates.resolve(submissions.map(({ proposal }) => proposal.mandateId)),
      readDocuments(
        this.database,
        submissions.flatMap(({ proposal }) => documentIdsIn(proposal.evidence)),
        SHORT_TEXT_BYTES,
      ),
    ]);
    const wanted = submissions.map((submission) => toAddress(submission, records));
    const address = await this.addressing.prepare(wanted.flatMap((each) => each ?? []));
    return Promise.all(
      submissions.map(async (submission, at): Promise<SubmissionResult> => {
        const { caller, proposal, idempotencyKey, isApart } = submission;
        const refusal = forbiddenTo(
          caller,
          ROUTES.proposals[idempotencyKey === undefined ? 'check' : 'pay'].roles,
        );
        if (refusal) return { problem: refusal.toBody() };
        const mandate = records.get(proposal.mandateId);
        const ids = documentIdsIn(proposal.evidence);
        if (!ids.some((id) => lacksText(documents.get(id))))
          return this.decideOne(submission, mandate, documents, wanted[at] && address(wanted[at]));
        // A small request can name a long text, so these go one at a time, and in no call that other agents wait for.
        if (!isApart) return { isSlow: true };
        return this.longTexts.take(caller.name, async () =>
          this.decideOne(submission, mandate, await readDocuments(this.database, ids)),
        );
      }),
    );
  }

  private async decideOne(
    submission: Submission,
    mandate: MandateRecord | undefined,
    documents: StoredDocuments,
    addressed?: Addressed,
  ): Promise<SubmissionResult> {
    const span = this.tracing.span('decide', submission.traceparent);
    // Its text and its idempotency key are hashed here, before any lock is taken.
    const request = prepareRequest(
      { ...submission, traceparent: span.traceparent },
      mandate,
      documents,
      addressed,
    );
    const queue = submission.isApart ? this.apart : this.batcher;
    const result = await queue.submit(request, submission.caller.name).finally(() => span.end());
    if (!('payment' in result)) return result;
    if (!result.replayed)
      this.counter.inc({ verdict: result.payment.verdict, rule: result.payment.rule ?? 'none' });
    return { ...result, payment: await this.withSimilar(result.payment, submission) };
  }

  /** The decision stands whatever happens to this look-up, which only a few need. */
  private async withSimilar(payment: Payment, { caller }: Submission): Promise<Payment> {
    if (!/duplicate|rejected_before|other_account/.test(payment.reason ?? '')) return payment;
    return this.payments.get(payment.id, caller).catch(() => payment);
  }

  /** After a timeout each agent is tried alone, to find whose it was. */
  private async decideShared(
    requests: readonly DecisionRequest[],
    locks = false,
  ): Promise<SubmissionResult[]> {
    try {
      // PGlite has one connection and no timers, so there is nobody to let pass.
      return await this.decideBatch(requests, {
        opening: this.database.connections.embedded ? '' : IMPATIENT,
        locks,
      });
    } catch (error) {
      if (!isTimeout(error)) throw error;
    }
    const agents = [...new Set(requests.map(({ caller }) => caller.name))];
    if (agents.length === 1) return requests.map(() => ({ isSlow: true }));
    const results = new Map<DecisionRequest, SubmissionResult | undefined>();
    await this.aloneLimit.map(agents, async (name) => {
      const own = requests.filter(({ caller }) => caller.name === name);
      for (const [index, result] of (await this.decideShared(own, true)).entries())
        results.set(own[index] as DecisionRequest, result);
    });
    return requests.map((request) => results.get(request) as SubmissionResult);
  }

  private async decideBatch(
    requests: readonly DecisionRequest[],
    options: { opening?: string; locks: boolean },
    retried = false,
  ): Promise<SubmissionResult[]> {
    try {
      return await this.writer.write(requests, options);
    } catch (error) {
      // Another replica took the same idempotency key under another mandate's lock; now its decision can be seen.
      if (isUniqueViolation(error) && !retried) return this.decideBatch(requests, options, true);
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
    for (const request of requests) results.push(...(await this.decideBatch([request], { locks: true })));
    return results;
  }
}
