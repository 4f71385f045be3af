import { Module } from '@nestjs/common';
import { AccessModule } from '../access/access.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { ErrorHook } from './error-hook.js';
import { FrontService } from './front.service.js';
import { PayoutsService } from './payouts.service.js';
import { PayPalController } from './paypal.controller.js';
import { RefundsService } from './refunds.service.js';

/** PayPal's own API, for programs that keep their SDK. It only translates: nothing here calls PayPal or decides. */
@Module({
  imports: [AccessModule, PaymentsModule, UpstreamsModule],
  controllers: [PayPalController],
  providers: [ErrorHook, FrontService, PayoutsService, RefundsService],
})
export class PayPalModule {}
