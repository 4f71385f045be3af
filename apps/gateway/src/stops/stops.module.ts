import { Module } from '@nestjs/common';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { CarrierService } from './carrier.service.js';
import { CarrierWorker } from './carrier.worker.js';
import { ConfirmationService } from './confirmation.service.js';
import { RevocationsService } from './revocations.service.js';
import { StopsController } from './stops.controller.js';

@Module({
  imports: [UpstreamsModule],
  controllers: [StopsController],
  providers: [CarrierService, CarrierWorker, ConfirmationService, RevocationsService],
  exports: [ConfirmationService, RevocationsService],
})
export class StopsModule {}
