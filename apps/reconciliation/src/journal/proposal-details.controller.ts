import { Body, Controller, Inject, Query } from '@nestjs/common';
import { INTERNAL_ROUTES, type BodyOf, type QueryOf } from '#contracts';
import { ASSERT_FIT, Database } from '#eventing';
import { Route, SETTINGS } from '#service';
import { inAccountingZone, readPeriod } from '../periods.js';
import type { ReconciliationSettings } from '../settings.js';
import { DAY_MS, iso } from '../spans.js';

const PAGE_PAYMENTS = 1_000;

/** A payment can be reversed for half a year. */
const REACH_MS = { before: 200 * DAY_MS, after: 31 * DAY_MS };

/** Release 1 kept no invoice, audience or intent here. Before a journal, the gateway brings them from `mandate-policy`. */
@Controller()
export class ProposalDetailsController {
  constructor(
    @Inject(SETTINGS) private readonly settings: ReconciliationSettings,
    private readonly database: Database,
  ) {}

  @Route(INTERNAL_ROUTES.paymentsWithoutDetails)
  async missing(
    @Query() query: QueryOf<typeof INTERNAL_ROUTES.paymentsWithoutDetails>,
  ): Promise<{ ids: string[] }> {
    const { from, to } = readPeriod(inAccountingZone(query, this.settings), Date.now());
    const rows = await this.database.query<{ id: string }>(
      `SELECT id FROM payments WHERE decision = 'approved' AND intent IS NULL AND id > $1 AND at >= $2 AND decided_at < $3
       ORDER BY id LIMIT $4`,
      [query.after ?? '', iso(from - REACH_MS.before), iso(to + REACH_MS.after), PAGE_PAYMENTS],
    );
    return { ids: rows.map(({ id }) => id) };
  }

  @Route(INTERNAL_ROUTES.addProposalDetails)
  async add(@Body() { items }: BodyOf<typeof INTERNAL_ROUTES.addProposalDetails>): Promise<object> {
    await this.database.query(
      `UPDATE payments SET (invoice, audience, intent, capture_id) = (given.invoice, given.audience, given.intent, "captureId")
       FROM json_to_recordset($1) AS given (id text, invoice text, audience text, intent text, "captureId" text)
       WHERE payments.id = given.id AND payments.intent IS NULL AND ${ASSERT_FIT}`,
      [JSON.stringify(items)],
    );
    return {};
  }
}
