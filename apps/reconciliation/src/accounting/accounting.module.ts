import { Module } from '@nestjs/common';
import { MatchingModule } from '../matching/matching.module.js';
import { AcceptancesController } from './acceptances.controller.js';
import { ExpectedPaymentsController } from './expected-payments.controller.js';

@Module({
  imports: [MatchingModule],
  controllers: [AcceptancesController, ExpectedPaymentsController],
})
export class AccountingModule {}
