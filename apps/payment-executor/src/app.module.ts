import { Module } from '@nestjs/common';
import { InternalApiModule } from '#service';
import { CapturesModule } from './captures/captures.module.js';
import { DispatchModule } from './dispatch/dispatch.module.js';
import { ResolutionsModule } from './resolutions/resolutions.module.js';
import { StopsModule } from './stops/stops.module.js';
import { WebhookEventsModule } from './webhook-events/webhook-events.module.js';

@Module({
  imports: [
    InternalApiModule,
    CapturesModule,
    DispatchModule,
    ResolutionsModule,
    StopsModule,
    WebhookEventsModule,
  ],
})
export class AppModule {}
