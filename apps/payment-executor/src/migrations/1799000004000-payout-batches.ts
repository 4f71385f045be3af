import type { MigrationInterface, QueryRunner } from 'typeorm';

export class PayoutBatches1799000004000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ALTER TABLE work
        ADD COLUMN agent text NOT NULL DEFAULT '',
        -- Its next step is one of the calls that PayPal limits.
        ADD COLUMN is_paced boolean NOT NULL DEFAULT false,
        -- The sender_batch_id that it shares with other payments.
        ADD COLUMN batch_id text,
        -- How far due_at lies after the real time. Release 1 cannot read a shared batch, and so leaves it to newer replicas.
        ADD COLUMN head_start interval NOT NULL DEFAULT '0';
      CREATE INDEX work_by_agent ON work (is_paced, agent, due_at) WHERE batch_id IS NULL;
      CREATE INDEX work_by_batch ON work (batch_id) WHERE batch_id IS NOT NULL;

      -- Its row lock lets one replica at a time form batches.
      CREATE TABLE payout_state (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        -- When the calls made so far will have been paid off at the steady rate.
        paced_until timestamptz NOT NULL DEFAULT now(),
        -- Attempts made before this may be missing from the events.
        events_lost_at timestamptz,
        -- A restored dump has new tables.
        work_oid bigint NOT NULL
      );
      INSERT INTO payout_state (work_oid) VALUES ('work'::regclass::oid::bigint);
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Restore a backup instead'));
  }
}
