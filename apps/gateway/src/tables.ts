import type { MigrationInterface, QueryRunner } from 'typeorm';

export class GatewayTables1798000000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE keys (
        id text COLLATE "C" PRIMARY KEY,
        hash text NOT NULL UNIQUE,
        name text NOT NULL,
        role text NOT NULL,
        task_id text,
        parent_id text COLLATE "C",
        created_at timestamptz NOT NULL,
        expires_at timestamptz,
        revoked_at timestamptz
      );

      -- Counts revocations and changes of expiry. Replicas watch it to know when their cached keys are stale.
      CREATE TABLE key_changes (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row), count bigint NOT NULL);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
