import type { MigrationInterface, QueryRunner } from 'typeorm';

/** SQL cannot search packed events, so this comes before they are packed. */
export class IssuersAndTiers1801000007900 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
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

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
