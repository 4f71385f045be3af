import { Module } from '@nestjs/common';
import { BalanceModule } from '../balance/balance.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { StopsModule } from '../stops/stops.module.js';
import { UpstreamsModule } from '../upstreams/upstreams.module.js';
import { RunsController } from './runs.controller.js';
import { RunsService } from './runs.service.js';

/** What a run needs of several services. `mandate-policy` owns it, and answers the other routes alone. */
@Module({
  imports: [BalanceModule, PaymentsModule, StopsModule, UpstreamsModule],
  controllers: [RunsController],
  providers: [RunsService],
  exports: [RunsService],
})
export class RunsModule {}
