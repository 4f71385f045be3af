import { Module } from '@nestjs/common';
import { StorageModule } from '#service';
import { AccessModule } from '../access/access.module.js';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { CapturesService } from './captures.service.js';
import { PaymentsController } from './payments.controller.js';
import { ProposalsController } from './proposals.controller.js';
import { ProposalsService } from './proposals.service.js';
import { ReceiptKeysController } from './receipt-keys.controller.js';
import { ResolutionsService } from './resolutions.service.js';

@Module({
  imports: [AccessModule, StorageModule, UpstreamsModule],
  controllers: [PaymentsController, ProposalsController, ReceiptKeysController],
  providers: [CapturesService, ProposalsService, ResolutionsService],
  exports: [CapturesService, ProposalsService, ResolutionsService],
})
export class PaymentsModule {}
