import { Controller, Param } from '@nestjs/common';
import { INTERNAL_ROUTES } from '#contracts';
import { Database } from '#eventing';
import { Route } from '#service';
import { paymentIdsOf } from './linked-records.js';

@Controller()
export class MatchesController {
  constructor(private readonly database: Database) {}

  /** The executor never sees some of PayPal's ids, such as the payer's side of an order, so the ledger cannot find them. */
  @Route(INTERNAL_ROUTES.matchedPayments)
  async paymentsOf(@Param('reference') reference: string): Promise<{ paymentIds: string[] }> {
    return { paymentIds: await paymentIdsOf(this.database, reference) };
  }
}
