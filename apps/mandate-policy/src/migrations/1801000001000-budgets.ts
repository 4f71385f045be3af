import { OneWayMigration, type Sql } from '#eventing';

export class Budgets1801000001000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE accounts RENAME TO budgets;
      ALTER TABLE payments RENAME COLUMN accounts TO budget_ids;
      DROP TRIGGER fill_from_decision ON payments;
      DROP FUNCTION fill_from_decision();
    `);
  }
}
