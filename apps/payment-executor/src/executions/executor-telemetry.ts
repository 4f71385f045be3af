import { Injectable } from '@nestjs/common';
import type { Counter, Histogram } from 'prom-client';
import { countOf, Database } from '#eventing';
import { Logger, Metrics, Tracing } from '#service';
import type { CallResult } from '../rails/call-result.js';
import { isBatched } from '../rails/index.js';
import type { Job } from '../rules/steps.js';
import type { PaymentExecution } from '../rules/payment-execution.js';
import { openHalt } from './halts.repository.js';
import { countPausedRails } from './payout-state.repository.js';
import { backlogSeconds } from './work.repository.js';

/** The executor's metrics, spans and log lines. */
@Injectable()
export class ExecutorTelemetry {
  private readonly outcomes: Counter<'rail' | 'status'>;
  private readonly expiredUnsent: Counter;
  private readonly batchItems: Histogram;
  private readonly calls: Histogram<'operation' | 'result'>;

  constructor(
    metrics: Metrics,
    database: Database,
    private readonly tracing: Tracing,
    private readonly logger: Logger,
  ) {
    this.outcomes = metrics.counter('outlay_payment_outcomes_total', 'Outcomes recorded', ['rail', 'status']);
    this.expiredUnsent = metrics.counter(
      'outlay_approvals_expired_unsent_total',
      'Approvals whose deadline passed before PayPal took them',
    );
    this.calls = metrics.histogram('outlay_paypal_call_seconds', 'Exchanges with PayPal', [
      'operation',
      'result',
    ]);
    this.batchItems = metrics.histogram(
      'outlay_payout_batch_items',
      'Payouts in one call',
      [],
      [1, 3, 10, 30, 100, 300],
    );
    metrics.gauge('outlay_payments_unknown', 'Payments that may have been sent', () =>
      countOf(database, `executions WHERE status = 'unknown'`),
    );
    metrics.gauge('outlay_payments_escalated', 'Payments that wait for a person', () =>
      countOf(database, 'executions WHERE is_escalated'),
    );
    metrics.gauge('outlay_executor_halted', '1 while PayPal has payments that the database lacks', async () =>
      Number((await openHalt(database)) !== undefined),
    );
    metrics.gauge(
      'outlay_rails_paused',
      "Rails and balances for which PayPal refuses the account's payments",
      () => countPausedRails(database),
    );
    metrics.gauge('outlay_executor_backlog_seconds', 'How long the oldest due payment has waited', () =>
      backlogSeconds(database),
    );
  }

  /** Gives the function that ends it, with each job's result. */
  startCall(jobs: readonly [Job, ...Job[]]): (results: readonly CallResult[]) => void {
    const [{ approval, step, batchId }] = jobs;
    const operation = step.kind === 'send' ? step.operation : 'read';
    const spans = jobs.map((job) => this.tracing.span(`paypal ${operation}`, job.approval.traceparent));
    const stopTimer = this.calls.startTimer();
    if (step.kind === 'send' && isBatched(approval)) this.batchItems.observe(jobs.length);
    return (results) => {
      results.forEach((result, at) =>
        spans[at]?.end(
          { 'outlay.payment.id': jobs[at]?.approval.paymentId ?? '', 'outlay.paypal.result': result.kind },
          'detail' in result,
        ),
      );
      const result = results.find((each) => 'detail' in each) ?? results[0];
      stopTimer({ operation, result: result?.kind });
      if (result && 'detail' in result)
        this.logger.warn(
          { paymentId: approval.paymentId, batchId, operation, result: result.kind, detail: result.detail },
          'A call to PayPal failed',
        );
    };
  }

  committed(executions: readonly PaymentExecution[]): void {
    for (const { approval, events } of executions) {
      for (const { type, data } of events) {
        if (type === 'payment.escalated') this.logger.error(data, 'A payment needs a person');
        if (type !== 'payment.outcome-recorded') continue;
        const { status, paypalIds } = data.outcome;
        this.outcomes.inc({ rail: approval.terms.rail, status });
        // An order that its payer let expire has an id.
        if (status === 'expired' && !paypalIds.orderId) this.expiredUnsent.inc();
      }
    }
  }
}
