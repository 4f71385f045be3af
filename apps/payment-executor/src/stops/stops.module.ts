import { Module } from '@nestjs/common';
import { DispatchModule } from '../dispatch/dispatch.module.js';
import { SentPaymentsService } from './sent-payments.service.js';
import { StopsController } from './stops.controller.js';
import { StopsService } from './stops.service.js';

@Module({
  imports: [DispatchModule],
  controllers: [StopsController],
  providers: [SentPaymentsService, StopsService],
})
export class StopsModule {}
