import { Module } from '@nestjs/common';
import { repeating } from '#service';
import { ExecutionsModule } from '../executions/executions.module.js';
import { PayPalModule } from '../paypal/paypal.module.js';
import type { ExecutorSettings } from '../settings.js';
import { ApprovalsEventsController } from './approvals.events.controller.js';
import { ClearanceService } from './clearance.service.js';
import { DispatchWorker } from './dispatch.worker.js';
import { LostPaymentsService } from './lost-payments.service.js';

const renewalMs = ({ leaseMs }: ExecutorSettings): number => leaseMs / 4;

@Module({
  imports: [ExecutionsModule, PayPalModule],
  controllers: [ApprovalsEventsController],
  providers: [
    ClearanceService,
    DispatchWorker,
    LostPaymentsService,
    repeating('Renewing leases', renewalMs, DispatchWorker, (dispatcher) => dispatcher.renewLeases()),
  ],
  exports: [DispatchWorker],
})
export class DispatchModule {}
