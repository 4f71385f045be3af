import { Module } from '@nestjs/common';
import { ExecutionsService } from './executions.service.js';
import { ExecutorTelemetry } from './executor-telemetry.js';

@Module({
  providers: [ExecutionsService, ExecutorTelemetry],
  exports: [ExecutionsService, ExecutorTelemetry],
})
export class ExecutionsModule {}
