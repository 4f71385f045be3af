import { Injectable } from '@nestjs/common';
import type { Counter, Histogram } from 'prom-client';
import { Database } from '#eventing';
import { Logger, Metrics, Tracing } from '#service';
import type { Job } from './round.js';
import type { Report } from './rules/steps.js';
import type { Turn } from './rules/turn.js';
import { countExecutions } from './store/executions.js';
import { backlogSeconds } from './store/work.js';

/** The executor's metrics, spans and log lines. */
@Injectable()
export class Observer {
  private readonly outcomes: Counter<'rail' | 'status'>;
  private readonly calls: Histogram<'operation' | 'result'>;

  constructor(
    metrics: Metrics,
    database: Database,
    private readonly tracing: Tracing,
    private readonly logger: Logger,
  ) {
    this.outcomes = metrics.counter('outlay_payment_outcomes_total', 'Outcomes recorded', ['rail', 'status']);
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

  async around({ approval, step }: Job, perform: () => Promise<Report>): Promise<Report> {
    const { paymentId, traceparent } = approval;
    const operation = step.kind === 'send' ? step.operation : 'read';
    const span = this.tracing.span(`paypal ${operation}`, traceparent);
    const stopTimer = this.calls.startTimer();
    const report = await perform();
    stopTimer({ operation, result: report.kind });
    span.end({ 'outlay.payment.id': paymentId, 'outlay.paypal.result': report.kind }, 'detail' in report);
    if ('detail' in report)
      this.logger.warn(
        { paymentId, operation, result: report.kind, detail: report.detail },
        'A call to PayPal failed',
      );
    return report;
  }

  committed(turns: readonly Turn[]): void {
    for (const { approval, facts } of turns) {
      for (const { type, data } of facts) {
        if (type === 'outlay.payment.outcome-recorded.v1')
          this.outcomes.inc({ rail: approval.terms.rail, status: data.outcome.status });
        if (type === 'outlay.payment.escalated.v1') this.logger.error(data, 'A payment needs a person');
      }
    }
  }
}
