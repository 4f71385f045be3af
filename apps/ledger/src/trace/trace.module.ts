import { Module } from '@nestjs/common';
import { CheckpointsModule } from '../checkpoints/checkpoints.module.js';
import { TraceController } from './trace.controller.js';
import { TraceService } from './trace.service.js';

@Module({
  imports: [CheckpointsModule],
  controllers: [TraceController],
  providers: [TraceService],
})
export class TraceModule {}
