import { Module } from '@nestjs/common';
import { repeating } from '#service';
import type { GatewaySettings } from '../settings.js';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { JournalController } from './journal.controller.js';
import { ReconciliationController } from './reconciliation.controller.js';
import { WebhookRecoveryService } from './webhook-recovery.service.js';
import { WebhooksController } from './webhooks.controller.js';

const everyMs = (settings: GatewaySettings): number => settings.webhookRecoverySeconds * 1_000;

@Module({
  imports: [UpstreamsModule],
  controllers: [JournalController, ReconciliationController, WebhooksController],
  providers: [
    repeating(
      'Recovering missed webhooks',
      everyMs,
      WebhookRecoveryService,
      (recovery) => recovery.recover(),
      'webhook-recovery',
    ),
    WebhookRecoveryService,
  ],
})
export class ReconciliationModule {}
