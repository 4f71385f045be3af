import { Module } from '@nestjs/common';
import { StorageModule } from '#service';
import { DecisionsModule } from '../decisions/decisions.module.js';
import { HoldsModule } from '../holds/holds.module.js';
import { MandatesModule } from '../mandates/mandates.module.js';
import { ScheduleModule } from '../schedule/schedule.module.js';
import { AddressedRunsService } from './addressed-runs.service.js';
import { AnswersService } from './answers.service.js';
import { EndingService } from './ending.service.js';
import { IntakeService } from './intake.service.js';
import { ReservingService } from './reserving.service.js';
import { RetryService } from './retry.service.js';
import { RunQueryService } from './run-query.service.js';
import { RunsController } from './runs.controller.js';
import { RunsWorker } from './runs.worker.js';
import { SurveyService } from './survey.service.js';

/** Many payments as one thing to review, approve, watch and stop. */
@Module({
  imports: [DecisionsModule, HoldsModule, MandatesModule, ScheduleModule, StorageModule],
  controllers: [RunsController],
  providers: [
    AddressedRunsService,
    AnswersService,
    EndingService,
    IntakeService,
    ReservingService,
    RetryService,
    RunQueryService,
    RunsWorker,
    SurveyService,
  ],
})
export class RunsModule {}
