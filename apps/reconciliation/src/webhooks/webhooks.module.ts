import { Module } from '@nestjs/common';
import { MatchingModule } from '../matching/matching.module.js';
import { WebhooksController } from './webhooks.controller.js';
import { WebhooksRepository } from './webhooks.repository.js';

@Module({
  imports: [MatchingModule],
  controllers: [WebhooksController],
  providers: [WebhooksRepository],
})
export class WebhooksModule {}
