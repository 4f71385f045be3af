import { Module } from '@nestjs/common';
import { StorageModule } from '#service';
import { HoldsModule } from '../holds/holds.module.js';
import { MandatesModule } from '../mandates/mandates.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { PayeeAnswersController } from './payee-answers.controller.js';
import { PayeeChanges } from './payee-changes.js';
import { PayeeQueryService } from './payee-query.service.js';
import { PayeeRequestsService } from './payee-requests.service.js';
import { PayeesController } from './payees.controller.js';
import { ReachService } from './reach.service.js';

@Module({
  imports: [HoldsModule, MandatesModule, PaymentsModule, StorageModule],
  controllers: [PayeesController, PayeeAnswersController],
  providers: [PayeeChanges, PayeeQueryService, PayeeRequestsService, ReachService],
})
export class PayeesModule {}
