import type { MigrationInterface } from 'typeorm';
import type { Sql } from './database.js';

/** Stored data only moves forward. */
export abstract class OneWayMigration implements MigrationInterface {
  abstract up(sql: Sql): Promise<void>;

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
