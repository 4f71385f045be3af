import { Module } from '@nestjs/common';
import { Gauges } from './gauges.js';

@Module({ providers: [Gauges] })
export class MetricsModule {}
