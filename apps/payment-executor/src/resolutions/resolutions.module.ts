import { Module } from '@nestjs/common';
import { ExecutionsModule } from '../executions/executions.module.js';
import { PayPalModule } from '../paypal/paypal.module.js';
import { CancellationsService } from './cancellations.service.js';
import { ResolutionsController } from './resolutions.controller.js';

@Module({
  imports: [ExecutionsModule, PayPalModule],
  controllers: [ResolutionsController],
  providers: [CancellationsService],
})
export class ResolutionsModule {}
