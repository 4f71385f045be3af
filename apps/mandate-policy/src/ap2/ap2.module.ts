import { Module } from '@nestjs/common';
import { HoldsModule } from '../holds/holds.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { Ap2Controller } from './ap2.controller.js';
import { ReceiptsService } from './receipts.service.js';

@Module({
  imports: [HoldsModule, PaymentsModule],
  controllers: [Ap2Controller],
  providers: [ReceiptsService],
})
export class Ap2Module {}
