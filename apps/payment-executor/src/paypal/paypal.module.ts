import { Module } from '@nestjs/common';
import { PayPalClient, payPalConnectionOf } from '#paypal-client';
import { SETTINGS } from '#service';
import type { ExecutorSettings } from '../settings.js';
import { LookUpsController } from './look-ups.controller.js';

/** The only credentials that can spend. */
@Module({
  controllers: [LookUpsController],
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
