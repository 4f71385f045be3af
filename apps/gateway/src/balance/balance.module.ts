import { Module } from '@nestjs/common';
import { NotificationsModule } from '../notifications/notifications.module.js';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { BalanceController } from './balance.controller.js';
import { BalanceService } from './balance.service.js';
import { ShortfallWorker } from './shortfall.worker.js';

@Module({
  imports: [NotificationsModule, UpstreamsModule],
  controllers: [BalanceController],
  providers: [BalanceService, ShortfallWorker],
  exports: [BalanceService],
})
export class BalanceModule {}
