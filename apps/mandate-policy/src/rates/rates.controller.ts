import { Body, Controller } from '@nestjs/common';
import {
  INTERNAL_ROUTES,
  ROUTES,
  type Caller,
  type Rates,
  type RatesRequest,
  type RatesSet,
} from '#contracts';
import { CallerOf, Route } from '#service';
import { RatesService } from './rates.service.js';

@Controller()
export class RatesController {
  constructor(private readonly rates: RatesService) {}

  @Route(ROUTES.rates.set)
  async set(@Body() request: RatesRequest, @CallerOf() caller: Caller): Promise<RatesSet> {
    return { count: await this.rates.set(request, caller), ...(await this.rates.list()) };
  }

  @Route(ROUTES.rates.list)
  list(): Promise<Rates> {
    return this.rates.list();
  }

  @Route(INTERNAL_ROUTES.rates)
  listForWarnings(): Promise<Rates> {
    return this.rates.list();
  }
}
