import { Controller } from '@nestjs/common';
import { ROUTES, type Balances } from '#contracts';
import { Route } from '#service';
import { BalanceService } from './balance.service.js';

@Controller()
export class BalanceController {
  constructor(private readonly balance: BalanceService) {}

  @Route(ROUTES.balance.read)
  read(): Promise<Balances> {
    return this.balance.read();
  }
}
