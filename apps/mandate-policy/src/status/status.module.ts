import { Module } from '@nestjs/common';
import { MandatesModule } from '../mandates/mandates.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { FindingsEventsController } from './findings.events.controller.js';
import { FreezeController } from './freeze.controller.js';
import { FreezeService } from './freeze.service.js';
import { MandateStatusController } from './mandate-status.controller.js';
import { MandateStatusService } from './mandate-status.service.js';

/** Stops and restarts spending: under one mandate, or in the whole deployment. */
@Module({
  imports: [MandatesModule, PaymentsModule],
  controllers: [FindingsEventsController, FreezeController, MandateStatusController],
  providers: [FreezeService, MandateStatusService],
  exports: [FreezeService],
})
export class StatusModule {}
