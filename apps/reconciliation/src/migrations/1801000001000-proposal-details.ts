import type { MigrationInterface, QueryRunner } from 'typeorm';

const LACKS_DETAILS = `decision = 'approved' AND intent IS NULL`;

const CAN_READ_DECISIONS = `
  SELECT FROM pg_attribute JOIN pg_class ON pg_class.oid = attrelid JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE nspname = 'mandate_policy' AND relname = 'events' AND attname = 'message'
    AND has_schema_privilege(relnamespace, 'USAGE') AND has_table_privilege(attrelid, 'SELECT')
    AND EXISTS (SELECT FROM payments WHERE ${LACKS_DETAILS})`;

const COPY_DETAILS = `
  UPDATE payments SET (invoice, audience, intent, capture_id) = (data #>> '{proposal,invoice}',
    data #>> '{proposal,audience}', data #>> '{proposal,intent}', data #>> '{proposal,captureId}')
  FROM (SELECT message::jsonb #> '{event,data}' AS data FROM mandate_policy.events
        WHERE type LIKE 'outlay.payment.approved.%' OFFSET 0) AS approval
  WHERE id = data ->> 'paymentId' AND ${LACKS_DETAILS}`;

/** The gateway fills a hole from the writer's store. The inbox would turn the events away as seen. */
const ASK_FOR_THE_REST = `
  DELETE FROM inbox WHERE EXISTS (SELECT FROM payments WHERE ${LACKS_DETAILS});
  INSERT INTO holes (topic, messages) SELECT 'mandates', count(*) FROM payments WHERE ${LACKS_DETAILS} HAVING count(*) > 0
  ON CONFLICT (topic) DO UPDATE SET fill_id = excluded.fill_id, filled_through = 0;`;

/**
 * Release 1 kept no invoice, audience or intent for the journal. The database's owner can copy them from the decisions.
 * A service that migrates its own schema cannot, and has the decisions sent again.
 */
export class ProposalDetails1801000001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    if (((await runner.query(CAN_READ_DECISIONS)) as unknown[]).length > 0) await runner.query(COPY_DETAILS);
    await runner.query(`${ASK_FOR_THE_REST} DROP INDEX payments_id_idx1`);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
