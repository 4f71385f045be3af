import { OneWayMigration, type Sql } from '#eventing';

/** By default, earlier releases opened no finding for a withdrawal. Until these are judged again, their periods are not verified. */
export class EveryWithdrawal1801000007001 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      INSERT INTO queue (subject, at, awaits)
      SELECT DISTINCT transaction_id, at, 'catch_up' FROM observations
      WHERE kind = 'withdrawal' AND amount < 0 AND state <> 'failed'`);
  }
}
