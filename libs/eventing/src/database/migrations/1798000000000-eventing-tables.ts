import type { MigrationInterface, QueryRunner } from 'typeorm';

/** The tables that every service has, whatever it does. */
export class EventingTables1798000000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE streams (id text PRIMARY KEY, position bigint NOT NULL DEFAULT 0) WITH (fillfactor = 70);
      CREATE TABLE events (
        seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        stream text NOT NULL,
        position bigint NOT NULL CHECK (position > 0),
        type text NOT NULL,
        partition_key text NOT NULL,
        message text NOT NULL,
        UNIQUE (stream, position)
      );
      CREATE TABLE outbox (seq bigint PRIMARY KEY, queued_at timestamptz NOT NULL DEFAULT now());
      CREATE TABLE inbox (event_id uuid PRIMARY KEY, received_at timestamptz NOT NULL DEFAULT now());
      CREATE INDEX inbox_by_age ON inbox USING brin (received_at);
      CREATE TABLE set_aside (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        topic text NOT NULL,
        message bytea NOT NULL,
        message_hash text NOT NULL,
        reason text NOT NULL,
        set_aside_at timestamptz NOT NULL DEFAULT now(),
        replay_requested boolean NOT NULL DEFAULT false,
        UNIQUE (topic, message_hash)
      );
      CREATE TABLE marks (
        direction text NOT NULL CHECK (direction IN ('published', 'consumed')),
        topic text NOT NULL,
        partition integer NOT NULL,
        next_offset bigint NOT NULL,
        PRIMARY KEY (direction, topic, partition)
      );
      CREATE TABLE leases (name text PRIMARY KEY, holder text NOT NULL, expires_at timestamptz NOT NULL);
      CREATE TABLE service_state (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        verified_incarnation text,
        halted_reason text,
        recovered_at timestamptz
      );
      INSERT INTO service_state DEFAULT VALUES;

      -- Changes with every way of going back in time: a dump makes new tables, a snapshot or failover a new server.
      CREATE FUNCTION incarnation() RETURNS text LANGUAGE plpgsql STABLE AS $$
      BEGIN
        RETURN concat_ws('/', current_database(), to_regclass('events')::oid,
          pg_relation_filepath(to_regclass('events')), extract(epoch FROM pg_postmaster_start_time()));
      END $$;

      CREATE FUNCTION assert_fit() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
      BEGIN
        IF EXISTS (SELECT FROM service_state WHERE verified_incarnation = incarnation() AND halted_reason IS NULL) THEN
          RETURN true;
        END IF;
        RAISE 'The database has not been checked against what this service published' USING ERRCODE = 'OL001';
      END $$;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Events are never dropped; restore a backup instead'));
  }
}
