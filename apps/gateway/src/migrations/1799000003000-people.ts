import type { MigrationInterface, QueryRunner } from 'typeorm';

export class People1799000003000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE keys ADD COLUMN roles text[], ADD COLUMN groups text[];

      -- Who made a key is read from its event. A column would stay empty for keys that a replica of release 1 makes.
      CREATE INDEX events_keys_by_maker ON events ((message::jsonb #>> '{event,data,by,id}'))
        WHERE type LIKE 'outlay.key.created.%';
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
