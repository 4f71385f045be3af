import { Module } from '@nestjs/common';
import { FORWARDING_CONTROLLERS } from './forwarding.controller.js';
import { UpstreamsService } from './upstreams.service.js';

@Module({
  controllers: FORWARDING_CONTROLLERS,
  providers: [UpstreamsService],
  exports: [UpstreamsService],
})
export class UpstreamsModule {}
