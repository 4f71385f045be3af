import { Module } from '@nestjs/common';
import { repeating } from '#service';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { DeliveriesRepository } from './deliveries.repository.js';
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
    repeating('Pruning notifications', 3_600_000, DeliveriesRepository, (deliveries) => deliveries.prune()),
    NotificationSender,
    PaymentFeedWorker,
    ReceiversService,
    ReminderWorker,
  ],
  exports: [ReceiversService],
})
export class NotificationsModule {}
