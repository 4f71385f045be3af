import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Stored data only moves forward. */
export abstract class OneWayMigration implements MigrationInterface {
  abstract up(runner: QueryRunner): Promise<void>;

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
