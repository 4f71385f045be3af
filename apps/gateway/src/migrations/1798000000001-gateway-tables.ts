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

      CREATE TABLE receivers (
        id text COLLATE "C" PRIMARY KEY,
        name text NOT NULL,
        origin text NOT NULL,
        format text NOT NULL,
        kinds text[] NOT NULL,
        created_at timestamptz NOT NULL
      );

      -- No event holds these, so a rebuild leaves them alone.
      CREATE TABLE receiver_secrets (id text COLLATE "C" PRIMARY KEY, url text NOT NULL, secret text NOT NULL);

      CREATE TABLE deliveries (
        id text COLLATE "C" PRIMARY KEY,
        receiver_id text COLLATE "C" NOT NULL,
        notice json NOT NULL,
        occurred_at timestamptz NOT NULL,
        status text NOT NULL DEFAULT 'pending',
        attempts integer NOT NULL DEFAULT 0,
        next_attempt_at timestamptz DEFAULT now(),
        last_failure text
      );
      CREATE INDEX deliveries_due ON deliveries (receiver_id, next_attempt_at) WHERE status = 'pending';
      CREATE INDEX deliveries_by_age ON deliveries (occurred_at, id);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
