import { Module } from '@nestjs/common';
import { StorageModule } from '#service';
import { MandatesModule } from '../mandates/mandates.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { AddressingService } from './addressing.service.js';
import { DecisionsController } from './decisions.controller.js';
import { DecisionsService } from './decisions.service.js';
import { InlineChecksService } from './inline-checks.service.js';
import { DecisionWriter } from './writer.js';

@Module({
  imports: [MandatesModule, PaymentsModule, StorageModule],
  controllers: [DecisionsController],
  providers: [AddressingService, DecisionsService, DecisionWriter, InlineChecksService],
  exports: [AddressingService, DecisionWriter],
})
export class DecisionsModule {}
