import { checkPayPalSettings } from '#paypal-client';
import type { ServiceDefinition } from '#service';
import { AppModule } from './app.module.js';
import { projection } from './executions/executions.repository.js';
import { requeueOpenPayments } from './executions/recover.js';
import { ExecutorTables1798000001000 } from './migrations/1798000001000-executor-tables.js';
import { PayoutBatches1799000004000 } from './migrations/1799000004000-payout-batches.js';
import { StopsAndBatchNumbers1801000005000 } from './migrations/1801000005000-stops-and-batch-numbers.js';
import { PaidExecutions1801000008200 } from './migrations/1801000008200-paid-executions.js';
import { ExecutorSettings } from './settings.js';

export const paymentExecutor: ServiceDefinition<ExecutorSettings> = {
  name: 'payment-executor',
  module: AppModule,
  settings: ExecutorSettings,
  checkSettings: checkPayPalSettings,
  migrations: [
    ExecutorTables1798000001000,
    PayoutBatches1799000004000,
    StopsAndBatchNumbers1801000005000,
    PaidExecutions1801000008200,
  ],
  projection,
  consumedTopics: ['decisions.approved'],
  // No call is made before its attempt has been published.
  gatherMs: 10,
  recover: requeueOpenPayments,
};
