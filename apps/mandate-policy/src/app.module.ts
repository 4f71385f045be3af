import { Module } from '@nestjs/common';
import { APP_INTERCEPTOR } from '@nestjs/core';
import { InternalApiModule } from '#service';
import { AgentTurnsInterceptor } from './agent-turns.interceptor.js';
import { Ap2Module } from './ap2/ap2.module.js';
import { BacktestsModule } from './backtests/backtests.module.js';
import { BudgetsModule } from './budgets/budgets.module.js';
import { DecisionsModule } from './decisions/decisions.module.js';
import { DocumentsModule } from './documents/documents.module.js';
import { FeedModule } from './feed/feed.module.js';
import { HoldsModule } from './holds/holds.module.js';
import { IssuersModule } from './issuers/issuers.module.js';
import { KeysModule } from './keys/keys.module.js';
import { MandateChangesModule } from './mandate-changes/mandate-changes.module.js';
import { MandatesModule } from './mandates/mandates.module.js';
import { OutcomesModule } from './outcomes/outcomes.module.js';
import { PayeesModule } from './payees/payees.module.js';
import { PaymentsModule } from './payments/payments.module.js';
import { RatesModule } from './rates/rates.module.js';
import { RunsModule } from './runs/runs.module.js';
import { ScheduleModule } from './schedule/schedule.module.js';
import { SpendModule } from './spend/spend.module.js';
import { StopsModule } from './stops/stops.module.js';

@Module({
  imports: [
    InternalApiModule,
    Ap2Module,
    BacktestsModule,
    BudgetsModule,
    DecisionsModule,
    DocumentsModule,
    FeedModule,
    HoldsModule,
    IssuersModule,
    KeysModule,
    MandateChangesModule,
    MandatesModule,
    OutcomesModule,
    PayeesModule,
    PaymentsModule,
    RatesModule,
    RunsModule,
    ScheduleModule,
    SpendModule,
    StopsModule,
  ],
  providers: [{ provide: APP_INTERCEPTOR, useClass: AgentTurnsInterceptor }],
})
export class AppModule {}
