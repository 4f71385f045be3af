import { Module } from '@nestjs/common';
import { StorageModule } from '#service';
import { MandatesModule } from '../mandates/mandates.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { HoldExpiryWorker } from './hold-expiry.worker.js';
import { HoldsController } from './holds.controller.js';
import { HoldsService } from './holds.service.js';
import { RecheckService } from './recheck.service.js';
import { SeparationService } from './separation.service.js';
import { WaitingService } from './waiting.service.js';

@Module({
  imports: [MandatesModule, PaymentsModule, StorageModule],
  controllers: [HoldsController],
  providers: [HoldExpiryWorker, HoldsService, RecheckService, SeparationService, WaitingService],
  exports: [HoldsService, RecheckService, SeparationService],
})
export class HoldsModule {}
