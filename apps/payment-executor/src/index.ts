import { checkPayPalSettings, PayPalClient, payPalConnectionOf } from '#paypal-client';
import { SETTINGS, type ServiceDefinition } from '#service';
import { ApprovalHandler, APPROVED } from './approvals.js';
import { Dispatcher } from './dispatcher.js';
import { Observer } from './observer.js';
import { requeueOpenPayments } from './recover.js';
import { ResolutionsController } from './resolutions.controller.js';
import { EXECUTOR_SETTINGS, type ExecutorSettings } from './settings.js';
import { executions } from './store/executions.js';
import { ExecutorTables1798000001000 } from './store/tables.js';
import { WebhookEventsController } from './webhook-events.controller.js';

export const paymentExecutor: ServiceDefinition<typeof EXECUTOR_SETTINGS> = {
  name: 'payment-executor',
  settings: EXECUTOR_SETTINGS,
  checkSettings: checkPayPalSettings,
  migrations: [ExecutorTables1798000001000],
  controllers: [ResolutionsController, WebhookEventsController],
  providers: [
    {
      provide: PayPalClient,
      inject: [SETTINGS],
      useFactory: (settings: ExecutorSettings) => new PayPalClient(payPalConnectionOf(settings)),
    },
    Observer,
    Dispatcher,
    ApprovalHandler,
  ],
  projection: executions,
  subscription: { topics: ['decisions.approved'], types: [APPROVED], handler: ApprovalHandler },
  recover: requeueOpenPayments,
};
