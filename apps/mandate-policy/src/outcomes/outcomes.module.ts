import { Module } from '@nestjs/common';
import { HoldsModule } from '../holds/holds.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { StopsModule } from '../stops/stops.module.js';
import { OutcomesEventsController } from './outcomes.events.controller.js';
import { OutcomesService } from './outcomes.service.js';

@Module({
  imports: [HoldsModule, PaymentsModule, StopsModule],
  controllers: [OutcomesEventsController],
  providers: [OutcomesService],
})
export class OutcomesModule {}
