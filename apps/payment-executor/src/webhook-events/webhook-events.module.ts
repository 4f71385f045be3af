import { Module } from '@nestjs/common';
import { PayPalModule } from '../paypal/paypal.module.js';
import { WebhookEventsController } from './webhook-events.controller.js';

@Module({
  imports: [PayPalModule],
  controllers: [WebhookEventsController],
})
export class WebhookEventsModule {}
