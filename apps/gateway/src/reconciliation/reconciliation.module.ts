import { Module } from '@nestjs/common';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { ReconciliationController } from './reconciliation.controller.js';
import { WebhookRecoveryWorker } from './webhook-recovery.worker.js';
import { WebhooksController } from './webhooks.controller.js';

@Module({
  imports: [UpstreamsModule],
  controllers: [ReconciliationController, WebhooksController],
  providers: [WebhookRecoveryWorker],
})
export class ReconciliationModule {}
