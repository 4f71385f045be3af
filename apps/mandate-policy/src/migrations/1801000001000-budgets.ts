import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Budgets1801000001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE accounts RENAME TO budgets;
      ALTER TABLE payments RENAME COLUMN accounts TO budget_ids;
      DROP TRIGGER fill_from_decision ON payments;
      DROP FUNCTION fill_from_decision();
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
