import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PolicyTables1798000000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE issuers (
        id text PRIMARY KEY,
        name text NOT NULL,
        public_key jsonb NOT NULL,
        added_at timestamptz NOT NULL,
        retired_at timestamptz
      );

      -- It has a row while spending is frozen. Its table lock orders a freeze against decisions.
      CREATE TABLE spending_freeze (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        since timestamptz NOT NULL,
        frozen_by jsonb NOT NULL,
        reason text
      );
      CREATE TABLE freeze_causes (event_id uuid PRIMARY KEY);

      CREATE TABLE mandates (
        id text PRIMARY KEY,
        root_id text NOT NULL,
        chain text[] NOT NULL,
        agent text NOT NULL,
        task text,
        terms json NOT NULL,
        max_total bigint NOT NULL,
        issuer text,
        status text NOT NULL DEFAULT 'active',
        superseded_by text,
        created_at timestamptz NOT NULL
      );
      CREATE INDEX mandates_by_age ON mandates (created_at, id);
      CREATE INDEX mandates_by_agent ON mandates (agent, created_at, id);
      CREATE INDEX mandates_by_root ON mandates (root_id);

      -- The allowance is the cap, raised only to a total that a late outcome or a lower amendment has left above it.
      CREATE TABLE accounts (
        id text PRIMARY KEY,
        cap bigint NOT NULL,
        allowance bigint NOT NULL,
        reserved bigint NOT NULL DEFAULT 0 CHECK (reserved >= 0),
        spent bigint NOT NULL DEFAULT 0 CHECK (spent >= 0),
        meters text NOT NULL DEFAULT '{}',
        CONSTRAINT within_cap CHECK (reserved + spent <= allowance)
      ) WITH (fillfactor = 70);

      CREATE TABLE payments (
        id text COLLATE "C" PRIMARY KEY,
        stream text COLLATE "default" NOT NULL,
        decision_position bigint NOT NULL,
        approval_position bigint,
        approved_at timestamptz,
        accounts text[] NOT NULL,
        mandate_id text NOT NULL,
        agent text NOT NULL,
        task text,
        verdict text NOT NULL,
        rule text,
        status text NOT NULL,
        cents bigint NOT NULL CHECK (cents >= 0),
        currency text NOT NULL,
        decided_at timestamptz NOT NULL,
        invoice_key text,
        idempotency_key text COLLATE "C" NOT NULL UNIQUE,
        hold_expires_at timestamptz,
        review json,
        outcome json,
        outcome_position bigint NOT NULL DEFAULT 0,
        status_detail text,
        erased boolean NOT NULL DEFAULT false
      );
      CREATE INDEX payments_by_root ON payments (stream, id);
      CREATE INDEX payments_by_agent ON payments (agent, id);
      CREATE INDEX payments_by_status ON payments (status, id);
      CREATE INDEX payments_by_task ON payments (task, id) WHERE task IS NOT NULL;
      CREATE INDEX payments_by_task_id ON payments USING gin (accounts) WHERE task IS NOT NULL;
      CREATE INDEX payments_by_rule ON payments (rule, id) WHERE rule IS NOT NULL;
      CREATE INDEX payments_by_invoice ON payments (stream, invoice_key) WHERE invoice_key IS NOT NULL;
      CREATE INDEX payments_once_held ON payments (id) WHERE verdict = 'HOLD';

      -- Not a projection: events hold only salted hashes of this text, so that it can be erased.
      CREATE TABLE proposal_texts (payment_id text COLLATE "C" PRIMARY KEY, salt text NOT NULL, content text NOT NULL);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
