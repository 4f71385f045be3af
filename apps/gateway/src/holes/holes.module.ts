import { Module } from '@nestjs/common';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { HoleFillWorker } from './hole-fill.worker.js';

@Module({
  imports: [UpstreamsModule],
  providers: [HoleFillWorker],
})
export class HolesModule {}
