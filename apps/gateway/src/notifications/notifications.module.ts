import { Module } from '@nestjs/common';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { DeliveriesRepository } from './deliveries.repository.js';
import { DeliveryPruningWorker } from './delivery-pruning.worker.js';
import { NotificationSender } from './notification-sender.js';
import { NotificationsController } from './notifications.controller.js';
import { NotificationsEventsController } from './notifications.events.controller.js';
import { PaymentFeedWorker } from './payment-feed.worker.js';
import { ReceiversService } from './receivers.service.js';
import { ReminderWorker } from './reminder.worker.js';

@Module({
  imports: [UpstreamsModule],
  controllers: [NotificationsController, NotificationsEventsController],
  providers: [
    DeliveriesRepository,
    DeliveryPruningWorker,
    NotificationSender,
    PaymentFeedWorker,
    ReceiversService,
    ReminderWorker,
  ],
})
export class NotificationsModule {}
