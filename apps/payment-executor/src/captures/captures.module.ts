import { Module } from '@nestjs/common';
import { PayPalModule } from '../paypal/paypal.module.js';
import { CapturesController } from './captures.controller.js';

@Module({ imports: [PayPalModule], controllers: [CapturesController] })
export class CapturesModule {}
