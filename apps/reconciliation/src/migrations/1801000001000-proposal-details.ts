import { OneWayMigration, type Sql } from '#eventing';

const LACKS_DETAILS = `decision = 'approved' AND intent IS NULL`;

/** Release 1 kept no invoice, audience or intent for the journal. A hole has the decisions sent again. */
export class ProposalDetails1801000001000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      INSERT INTO holes (topic, messages) SELECT 'mandates', count(*) FROM payments WHERE ${LACKS_DETAILS} HAVING count(*) > 0
      ON CONFLICT (topic) DO UPDATE SET fill_id = excluded.fill_id, filled_through = 0;
      DROP INDEX payments_id_idx1;
    `);
  }
}
