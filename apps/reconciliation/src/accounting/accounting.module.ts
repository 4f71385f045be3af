import { Module } from '@nestjs/common';
import { MatchingModule } from '../matching/matching.module.js';
import { AcceptancesController } from './acceptances.controller.js';
import { ExpectedPaymentsController } from './expected-payments.controller.js';
import { ExpectedPaymentsService } from './expected-payments.service.js';
import { SeparationService } from './separation.service.js';

@Module({
  imports: [MatchingModule],
  controllers: [AcceptancesController, ExpectedPaymentsController],
  providers: [ExpectedPaymentsService, SeparationService],
})
export class AccountingModule {}
