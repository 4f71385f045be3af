import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Witnesses1799000005000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- A witness is known by its address. Its lines belong under the checkpoint of that size.
      CREATE TABLE cosignatures (size bigint, witness text, lines text NOT NULL, PRIMARY KEY (witness, size));
      CREATE INDEX cosignatures_by_size ON cosignatures (size);
      CREATE TABLE witness_refusals (witness text PRIMARY KEY, message text NOT NULL);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
