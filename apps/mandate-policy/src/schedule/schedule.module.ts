import { Module } from '@nestjs/common';
import { DecisionsModule } from '../decisions/decisions.module.js';
import { HoldsModule } from '../holds/holds.module.js';
import { MandatesModule } from '../mandates/mandates.module.js';
import { DueDatesWorker } from './due-dates.worker.js';
import { ReleaseService } from './release.service.js';

/** Payments that are reserved, and wait for their date or their run. */
@Module({
  imports: [DecisionsModule, HoldsModule, MandatesModule],
  providers: [DueDatesWorker, ReleaseService],
  exports: [ReleaseService],
})
export class ScheduleModule {}
