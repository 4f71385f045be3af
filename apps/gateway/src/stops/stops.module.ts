import { Module } from '@nestjs/common';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { CarrierService } from './carrier.service.js';
import { CarrierWorker } from './carrier.worker.js';
import { RevocationsService } from './revocations.service.js';

@Module({
  imports: [UpstreamsModule],
  providers: [CarrierService, CarrierWorker, RevocationsService],
  exports: [RevocationsService],
})
export class StopsModule {}
