import { Injectable } from '@nestjs/common';
import { Database, EventStore } from '#eventing';
import type { Approval } from '../rules/execution-state.js';
import type { PaymentExecution } from '../rules/payment-execution.js';
import { lockExecutions } from './executions.repository.js';
import { ExecutorTelemetry } from './executor-telemetry.js';
import { enqueue, lockWork } from './work.repository.js';

/** Changes one payment at a person's word. */
@Injectable()
export class ExecutionsService {
  constructor(
    private readonly database: Database,
    private readonly eventStore: EventStore,
    private readonly telemetry: ExecutorTelemetry,
  ) {}

  /** `isLeased` tells `change` that a replica is calling PayPal about it. */
  async update(
    approval: Approval,
    change: (execution: PaymentExecution, isLeased: boolean) => void,
  ): Promise<PaymentExecution> {
    const execution = await this.database.transaction(async (tx) => {
      // The row is what keeps a replica from starting an attempt meanwhile. It also has a payment that PayPal still
      // holds followed to its end.
      await enqueue(tx, [approval]);
      const lease = (await lockWork(tx, [approval.paymentId])).get(approval.paymentId);
      const { executionOf, save } = await lockExecutions(tx, this.eventStore, [approval]);
      change(executionOf(approval), lease?.isLeased ?? false);
      await save();
      return executionOf(approval);
    });
    this.telemetry.committed([execution]);
    return execution;
  }
}
