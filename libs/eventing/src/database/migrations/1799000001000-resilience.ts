import type { MigrationInterface, QueryRunner } from 'typeorm';

export class Resilience1799000001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- It rises when a replica is promoted or a backup is rolled forward. Null where the server does not tell.
      CREATE FUNCTION timeline() RETURNS integer LANGUAGE plpgsql AS $$
      BEGIN
        RETURN ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::integer;
      EXCEPTION WHEN OTHERS THEN
        RETURN NULL;
      END $$;
      ALTER TABLE service_state ADD COLUMN verified_timeline integer;
      UPDATE service_state SET verified_timeline = timeline();

      ALTER TABLE outbox ADD COLUMN is_deferred boolean NOT NULL DEFAULT false;

      -- Topics that dropped messages before this service read them. A fill goes through the writer's events in order.
      CREATE TABLE holes (
        topic text PRIMARY KEY,
        messages bigint NOT NULL,
        fill_id uuid NOT NULL DEFAULT gen_random_uuid(),
        filled_through bigint NOT NULL DEFAULT 0
      );

      -- Events after whole_through were stored again, under other numbers.
      CREATE TABLE recoveries (epoch bigint NOT NULL, whole_through bigint NOT NULL);

      CREATE TABLE storage_use (day date, caller text, bytes bigint NOT NULL, PRIMARY KEY (day, caller));
      CREATE TABLE write_probe (filler bytea NOT NULL);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
