import { Module } from '@nestjs/common';
import { ExecutorTelemetry } from './executor-telemetry.js';

@Module({
  providers: [ExecutorTelemetry],
  exports: [ExecutorTelemetry],
})
export class ExecutionsModule {}
