import { Body, Controller } from '@nestjs/common';
import { ROUTES, type Backtest, type BacktestRequest, type Caller } from '#contracts';
import { CallerOf, Route } from '#service';
import { BacktestsService } from './backtests.service.js';

@Controller()
export class BacktestsController {
  constructor(private readonly backtests: BacktestsService) {}

  @Route(ROUTES.backtests.run)
  run(@Body() request: BacktestRequest, @CallerOf() caller: Caller): Promise<Backtest> {
    return this.backtests.run(request, caller);
  }
}
