import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Ap2Mandates1799000005000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Both are null for a denial. The unique index is a second guard against paying a closed mandate twice.
      ALTER TABLE payments ADD COLUMN ap2_open_id text, ADD COLUMN ap2_closed_id text;
      CREATE INDEX payments_by_open_mandate ON payments (ap2_open_id) WHERE ap2_open_id IS NOT NULL;
      CREATE UNIQUE INDEX payments_by_closed_mandate ON payments (ap2_closed_id) WHERE ap2_closed_id IS NOT NULL;

      CREATE INDEX mandates_requiring_ap2 ON mandates (id) WHERE terms -> 'requireAp2' IS NOT NULL;
      CREATE TABLE ap2_revocations (open_id text PRIMARY KEY, revoked_at timestamptz NOT NULL);
      CREATE TABLE ap2_keys (kid text PRIMARY KEY, public_key json NOT NULL);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
