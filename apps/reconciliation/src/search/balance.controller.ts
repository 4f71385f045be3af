import { Controller } from '@nestjs/common';
import { INTERNAL_ROUTES, type PayPalBalance } from '#contracts';
import { Route } from '#service';
import { SearchService } from './search.service.js';

@Controller()
export class BalanceController {
  constructor(private readonly search: SearchService) {}

  @Route(INTERNAL_ROUTES.paypalBalance)
  read(): Promise<PayPalBalance> {
    return this.search.readAvailable();
  }
}
