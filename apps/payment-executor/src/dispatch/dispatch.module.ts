import { Module } from '@nestjs/common';
import { ExecutionsModule } from '../executions/executions.module.js';
import { PayPalModule } from '../paypal/paypal.module.js';
import { ApprovalsEventsController } from './approvals.events.controller.js';
import { DispatchWorker } from './dispatch.worker.js';
import { LeaseRenewalWorker } from './lease-renewal.worker.js';

@Module({
  imports: [ExecutionsModule, PayPalModule],
  controllers: [ApprovalsEventsController],
  providers: [DispatchWorker, LeaseRenewalWorker],
})
export class DispatchModule {}
