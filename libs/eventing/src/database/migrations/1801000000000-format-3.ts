import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Halts the replicas of releases 1 and 2. It commits alone, so that they stop before any table changes under them. */
export class FormatThree1801000000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('UPDATE service_state SET data_format = 3');
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
