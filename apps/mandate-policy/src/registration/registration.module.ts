import { Module } from '@nestjs/common';
import { BudgetsModule } from '../budgets/budgets.module.js';
import { IssuersModule } from '../issuers/issuers.module.js';
import { MandatesModule } from '../mandates/mandates.module.js';
import { MandateRegistrationService } from './mandate-registration.service.js';
import { RegistrationController } from './registration.controller.js';

@Module({
  imports: [BudgetsModule, IssuersModule, MandatesModule],
  controllers: [RegistrationController],
  providers: [MandateRegistrationService],
})
export class RegistrationModule {}
