import { Module } from '@nestjs/common';
import { StorageModule } from '#service';
import { InForceService } from './in-force.service.js';
import { MandateQueryService } from './mandate-query.service.js';
import { MandateRepository } from './mandate.repository.js';
import { MandatesController } from './mandates.controller.js';
import { TasksService } from './tasks.service.js';

@Module({
  imports: [StorageModule],
  controllers: [MandatesController],
  providers: [InForceService, MandateQueryService, MandateRepository, TasksService],
  exports: [InForceService, MandateQueryService, MandateRepository],
})
export class MandatesModule {}
