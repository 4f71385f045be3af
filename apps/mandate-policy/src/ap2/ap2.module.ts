import { Module } from '@nestjs/common';
import { HoldsModule } from '../holds/holds.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { Ap2Controller } from './ap2.controller.js';
import { OpenMandatesService } from './open-mandates.service.js';
import { ReceiptsService } from './receipts.service.js';

@Module({
  imports: [HoldsModule, PaymentsModule],
  controllers: [Ap2Controller],
  providers: [OpenMandatesService, ReceiptsService],
})
export class Ap2Module {}
