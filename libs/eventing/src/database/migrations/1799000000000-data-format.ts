import type { MigrationInterface, QueryRunner } from 'typeorm';

/** Release 1 logs this as the reason why it has halted, and adds advice to recover. */
const RELEASE_1_HALT = `'This database holds data that release 1 cannot read. Upgrade this replica, and ignore the next sentence.'`;
const RELEASE_1_RECOVERY = `'A recovery was started and has not finished.'`;
const EVENTING_TABLES = `'streams', 'events', 'outbox', 'inbox', 'set_aside', 'marks', 'leases', 'service_state', 'migrations'`;

/**
 * Keeps a replica away from data of a newer format than its own. Release 1 knows nothing of formats, so it is stopped
 * by what it does know: `halted_reason`, which later releases read through `halt_cause`.
 */
export class DataFormat1799000000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE set_aside ADD COLUMN reader_format integer NOT NULL DEFAULT 1;
      ALTER TABLE service_state
        ADD COLUMN data_format integer NOT NULL DEFAULT 1,
        ADD COLUMN halt_cause text GENERATED ALWAYS AS (nullif(halted_reason, ${RELEASE_1_HALT})) STORED;

      CREATE FUNCTION assert_fit(reader_format integer) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
      BEGIN
        IF EXISTS (
          SELECT FROM service_state
          WHERE verified_incarnation = incarnation() AND halt_cause IS NULL AND data_format <= reader_format
        ) THEN
          RETURN true;
        END IF;
        RAISE 'The database has not been checked against what this service published' USING ERRCODE = 'OL001';
      END $$;

      CREATE FUNCTION halt_release_1() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF NEW.halted_reason = ${RELEASE_1_RECOVERY} THEN
          RAISE 'This database holds data that release 1 cannot read. Recover it with the newer release.';
        END IF;
        NEW.halted_reason := coalesce(NEW.halted_reason, ${RELEASE_1_HALT});
        RETURN NEW;
      END $$;
      CREATE TRIGGER halt_release_1 BEFORE UPDATE ON service_state FOR EACH ROW
        WHEN (NEW.data_format > 1) EXECUTE FUNCTION halt_release_1();

      -- An older release's rebuild would leave newer events out. Only Outlay has this schema on its search path.
      CREATE FUNCTION refuse_older_rebuild() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF current_schema() IS DISTINCT FROM TG_TABLE_SCHEMA THEN
          RETURN NULL;
        END IF;
        IF (SELECT data_format FROM service_state) > coalesce(nullif(current_setting('outlay.data_format', true), ''), '1')::int THEN
          RAISE 'This database holds data that a newer release of Outlay wrote. Rebuild it with that release.';
        END IF;
        RETURN NULL;
      END $$;
      DO $$
      DECLARE
        projection text;
      BEGIN
        FOR projection IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename NOT IN (${EVENTING_TABLES}) LOOP
          EXECUTE format('CREATE TRIGGER refuse_older_rebuild BEFORE TRUNCATE ON %I EXECUTE FUNCTION refuse_older_rebuild()', projection);
        END LOOP;
      END $$;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
