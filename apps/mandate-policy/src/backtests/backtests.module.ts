import { Module } from '@nestjs/common';
import { BudgetsModule } from '../budgets/budgets.module.js';
import { MandatesModule } from '../mandates/mandates.module.js';
import { BacktestsController } from './backtests.controller.js';
import { BacktestsService } from './backtests.service.js';

@Module({
  imports: [BudgetsModule, MandatesModule],
  controllers: [BacktestsController],
  providers: [BacktestsService],
})
export class BacktestsModule {}
