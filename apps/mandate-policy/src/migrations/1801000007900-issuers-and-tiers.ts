import { OneWayMigration, type Sql } from '#eventing';

/** SQL cannot search packed events, so this comes before they are packed. */
export class IssuersAndTiers1801000007900 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE mandates ADD COLUMN registered_by jsonb;
      UPDATE mandates SET registered_by = data -> 'by' FROM (
        SELECT message::jsonb #> '{event,data}' AS data FROM events WHERE type LIKE 'outlay.mandate.registered.%' OFFSET 0
      ) AS registered WHERE id = data ->> 'mandateId';

      UPDATE payments SET approvals = json_build_object('tiers', tiers, 'given', coalesce(approvals -> 'given', '[]')) FROM (
        SELECT stream, position, message::json #> '{event,data,tiers}' AS tiers FROM events WHERE type LIKE 'outlay.payment.held.%' OFFSET 0
      ) AS held
      WHERE verdict = 'HOLD' AND held.stream = payments.stream AND position = decision_position AND tiers IS NOT NULL AND approvals -> 'tiers' IS NULL;
    `);
  }
}
