import { Module } from '@nestjs/common';
import { NotificationsModule } from '../notifications/notifications.module.js';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { RateWarningWorker } from './rate-warning.worker.js';
import { SpendController } from './spend.controller.js';

@Module({
  imports: [NotificationsModule, UpstreamsModule],
  controllers: [SpendController],
  providers: [RateWarningWorker],
})
export class SpendModule {}
