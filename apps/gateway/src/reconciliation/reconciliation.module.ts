import { Module } from '@nestjs/common';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { ClosesController } from './closes.controller.js';
import { ReconciliationController } from './reconciliation.controller.js';
import { StatementsController } from './statements.controller.js';
import { WebhookRecoveryWorker } from './webhook-recovery.worker.js';
import { WebhooksController } from './webhooks.controller.js';

@Module({
  imports: [UpstreamsModule],
  controllers: [ClosesController, ReconciliationController, StatementsController, WebhooksController],
  providers: [WebhookRecoveryWorker],
})
export class ReconciliationModule {}
