import type { MigrationInterface, QueryRunner } from 'typeorm';

export class LastPass1799000004000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE last_pass (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), signed json NOT NULL);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
