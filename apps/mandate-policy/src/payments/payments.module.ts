import { Module } from '@nestjs/common';
import { MandatesModule } from '../mandates/mandates.module.js';
import { OutcomeWaitWorker } from './outcome-wait.worker.js';
import { PaymentQueryService } from './payment-query.service.js';
import { PaymentsController } from './payments.controller.js';
import { ProposalTextsService } from './proposal-texts.service.js';
import { RefundsService } from './refunds.service.js';
import { TextRetentionWorker } from './text-retention.worker.js';

@Module({
  imports: [MandatesModule],
  controllers: [PaymentsController],
  providers: [
    OutcomeWaitWorker,
    PaymentQueryService,
    ProposalTextsService,
    RefundsService,
    TextRetentionWorker,
  ],
  exports: [OutcomeWaitWorker, PaymentQueryService],
})
export class PaymentsModule {}
