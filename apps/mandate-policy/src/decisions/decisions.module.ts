import { DecisionWriter } from './writer.js';
import { Module } from '@nestjs/common';
import { StorageModule } from '#service';
import { MandatesModule } from '../mandates/mandates.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { DecisionsController } from './decisions.controller.js';
import { DecisionsService } from './decisions.service.js';
import { InlineChecksService } from './inline-checks.service.js';

@Module({
  imports: [MandatesModule, PaymentsModule, StorageModule],
  controllers: [DecisionsController],
  providers: [DecisionsService, DecisionWriter, InlineChecksService],
  exports: [DecisionWriter],
})
export class DecisionsModule {}
