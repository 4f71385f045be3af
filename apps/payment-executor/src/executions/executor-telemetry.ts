import { Injectable } from '@nestjs/common';
import type { Counter, Histogram } from 'prom-client';
import { Database } from '#eventing';
import { Logger, Metrics, Tracing } from '#service';
import type { CallResult } from '../rails/call-result.js';
import type { Job } from '../rules/steps.js';
import type { PaymentExecution } from '../rules/payment-execution.js';
import { countExecutions } from './executions.repository.js';
import { backlogSeconds } from './work.repository.js';

/** The executor's metrics, spans and log lines. */
@Injectable()
export class ExecutorTelemetry {
  private readonly outcomes: Counter<'rail' | 'status'>;
  private readonly expiredUnsent: Counter;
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
    metrics.gauge('outlay_payments_unknown', 'Payments that may have been sent', () =>
      countExecutions(database, 'unknown'),
    );
    metrics.gauge('outlay_payments_escalated', 'Payments that wait for a person', () =>
      countExecutions(database, 'escalated'),
    );
    metrics.gauge('outlay_executor_backlog_seconds', 'How long the oldest due payment has waited', () =>
      backlogSeconds(database),
    );
  }

  async around({ approval, step }: Job, perform: () => Promise<CallResult>): Promise<CallResult> {
    const { paymentId, traceparent } = approval;
    const operation = step.kind === 'send' ? step.operation : 'read';
    const span = this.tracing.span(`paypal ${operation}`, traceparent);
    const stopTimer = this.calls.startTimer();
    const result = await perform();
    stopTimer({ operation, result: result.kind });
    span.end({ 'outlay.payment.id': paymentId, 'outlay.paypal.result': result.kind }, 'detail' in result);
    if ('detail' in result)
      this.logger.warn(
        { paymentId, operation, result: result.kind, detail: result.detail },
        'A call to PayPal failed',
      );
    return result;
  }

  committed(executions: readonly PaymentExecution[]): void {
    for (const { approval, events } of executions) {
      for (const { type, data } of events) {
        if (type === 'outlay.payment.outcome-recorded.v1')
          this.outcomes.inc({ rail: approval.terms.rail, status: data.outcome.status });
        // An order that its payer let expire has an id.
        if (
          type === 'outlay.payment.outcome-recorded.v1' &&
          data.outcome.status === 'expired' &&
          !data.outcome.paypalIds.orderId
        )
          this.expiredUnsent.inc();
        if (type === 'outlay.payment.escalated.v1') this.logger.error(data, 'A payment needs a person');
      }
    }
  }
}
