import { Module } from '@nestjs/common';
import { BudgetsModule } from '../budgets/budgets.module.js';
import { IssuersModule } from '../issuers/issuers.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { MandateChangesController } from './mandate-changes.controller.js';
import { MandateRegistrationService } from './mandate-registration.service.js';
import { MandateStatusService } from './mandate-status.service.js';
import { MandatesModule } from '../mandates/mandates.module.js';

/** Apart from `MandatesModule`, which payments and holds import. */
@Module({
  imports: [BudgetsModule, IssuersModule, MandatesModule, PaymentsModule],
  controllers: [MandateChangesController],
  providers: [MandateRegistrationService, MandateStatusService],
})
export class MandateChangesModule {}
