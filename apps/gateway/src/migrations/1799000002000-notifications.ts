import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Notifications1799000002000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE receivers ADD COLUMN agents text[];
      -- How far a receiver of the kind "payment" has been served, for each agent that it names.
      CREATE TABLE receiver_cursors (receiver_id text COLLATE "C", agent text, next text NOT NULL, PRIMARY KEY (receiver_id, agent));

      CREATE TABLE open_holds (
        payment_id text PRIMARY KEY,
        facts json NOT NULL,
        remind_at timestamptz,
        expires_at timestamptz NOT NULL
      );
      CREATE INDEX open_holds_due ON open_holds (remind_at) WHERE remind_at IS NOT NULL;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
