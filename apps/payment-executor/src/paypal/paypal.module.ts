import { Module } from '@nestjs/common';
import { PayPalClient, payPalConnectionOf } from '#paypal-client';
import { SETTINGS } from '#service';
import type { ExecutorSettings } from '../settings.js';

/** The only credentials that can spend. */
@Module({
  providers: [
    {
      provide: PayPalClient,
      inject: [SETTINGS],
      useFactory: (settings: ExecutorSettings) => new PayPalClient(payPalConnectionOf(settings)),
    },
  ],
  exports: [PayPalClient],
})
export class PayPalModule {}
