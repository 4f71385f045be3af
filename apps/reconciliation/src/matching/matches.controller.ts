import { Controller, Param } from '@nestjs/common';
import { INTERNAL_ROUTES } from '#contracts';
import { Database, readValues } from '#eventing';
import { Route } from '#service';

const MAX_PAYMENTS = 100;

/** The transfer itself, the one that it undoes, and the refunds of it. A reference that anyone can copy links nothing. */
const PAYMENTS_OF = `
  WITH linked AS (
    SELECT $1::text AS id, 0 AS rank
    UNION SELECT related_id, 1 FROM observations WHERE transaction_id = $1 AND related_id IS NOT NULL
    UNION SELECT transaction_id, 2 FROM webhooks WHERE related_id = $1
  ), found AS (
    SELECT payment_id AS id, rank FROM linked JOIN matches ON transaction_id = linked.id
    UNION ALL SELECT payments.id, rank + 0.5 FROM linked JOIN payments ON transfer_id = linked.id
    UNION ALL SELECT id, 2 FROM payments WHERE capture_id = $1 AND decision = 'approved'
  )
  SELECT id FROM found JOIN payments USING (id) GROUP BY id, outcome, decided_at
  ORDER BY min(rank), outcome IS DISTINCT FROM 'paid', decided_at, id LIMIT $2`;

@Controller()
export class MatchesController {
  constructor(private readonly database: Database) {}

  /** The executor never sees some of PayPal's ids, such as the payer's side of an order, so the ledger cannot find them. */
  @Route(INTERNAL_ROUTES.matchedPayments)
  async paymentsOf(@Param('reference') reference: string): Promise<{ paymentIds: string[] }> {
    if (reference.includes('\0')) return { paymentIds: [] };
    return { paymentIds: await readValues(this.database, PAYMENTS_OF, [reference, MAX_PAYMENTS]) };
  }
}
