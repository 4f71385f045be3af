import { Module } from '@nestjs/common';
import { ExecutionsModule } from '../executions/executions.module.js';
import { PayPalModule } from '../paypal/paypal.module.js';
import { ApprovalsEventsController } from './approvals.events.controller.js';
import { ClearanceService } from './clearance.service.js';
import { DispatchWorker } from './dispatch.worker.js';
import { LeaseRenewalWorker } from './lease-renewal.worker.js';
import { LostPaymentsService } from './lost-payments.service.js';

@Module({
  imports: [ExecutionsModule, PayPalModule],
  controllers: [ApprovalsEventsController],
  providers: [ClearanceService, DispatchWorker, LeaseRenewalWorker, LostPaymentsService],
  exports: [DispatchWorker],
})
export class DispatchModule {}
