import { Module } from '@nestjs/common';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { TraceController } from './trace.controller.js';

@Module({
  imports: [UpstreamsModule],
  controllers: [TraceController],
})
export class TraceModule {}
