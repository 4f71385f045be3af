import { Module } from '@nestjs/common';
import { MandatesModule } from '../mandates/mandates.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { FindingsEventsController } from './findings.events.controller.js';
import { FreezeController } from './freeze.controller.js';
import { FreezeService } from './freeze.service.js';
import { RenewalWorker } from './renewal.worker.js';
import { StopsController } from './stops.controller.js';
import { SweepService } from './sweep.service.js';

/** The freeze, and what the executor is told about approved payments: which are stopped, released or renewed. */
@Module({
  imports: [MandatesModule, PaymentsModule],
  controllers: [FindingsEventsController, FreezeController, StopsController],
  providers: [FreezeService, RenewalWorker, SweepService],
  exports: [FreezeService],
})
export class StopsModule {}
