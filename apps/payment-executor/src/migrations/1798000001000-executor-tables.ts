import type { MigrationInterface, QueryRunner } from 'typeorm';

export class ExecutorTables1798000001000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The projection: what each payment's events add up to.
      CREATE TABLE executions (
        payment_id text PRIMARY KEY,
        status text NOT NULL,
        is_escalated boolean NOT NULL,
        progress json NOT NULL
      );
      CREATE INDEX executions_needing_attention ON executions (status) WHERE status = 'unknown' OR is_escalated;

      -- The approvals that still need something done. While a row has a claim, due_at is the end of its lease.
      CREATE TABLE work (
        payment_id text PRIMARY KEY,
        approval json NOT NULL,
        due_at timestamptz NOT NULL DEFAULT now(),
        claim uuid
      ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
      CREATE INDEX work_by_due ON work (due_at);

      -- A second guard, beside the rules, against freeing the budget of money that has moved.
      CREATE FUNCTION refuse_unpaying() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        RAISE 'Payment % is paid, and cannot become %', OLD.payment_id, NEW.status USING ERRCODE = 'check_violation';
      END $$;
      CREATE TRIGGER paid_is_final BEFORE UPDATE ON executions FOR EACH ROW
        WHEN (OLD.status = 'paid' AND NEW.status <> 'paid') EXECUTE FUNCTION refuse_unpaying();
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Payments are never dropped; restore a backup instead'));
  }
}
