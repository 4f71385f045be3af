import { OneWayMigration, type Sql } from '#eventing';

export class StopsAndBatchNumbers1801000005000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      -- Release 2 stored a shared batch as due ten minutes late, to keep release 1 away from it.
      LOCK TABLE work;
      UPDATE work SET due_at = due_at - head_start WHERE head_start <> interval '0';
      ALTER TABLE work DROP COLUMN head_start;

      ALTER TABLE payout_state
        -- The last event of mandate-policy's stream of stops that has been applied, and what those events add up to.
        ADD COLUMN stop_position bigint NOT NULL DEFAULT 0,
        ADD COLUMN stop_event_id text,
        ADD COLUMN is_frozen boolean NOT NULL DEFAULT false,
        -- The halt that the freeze answers, and that lifting it ends.
        ADD COLUMN frozen_for text,
        ADD COLUMN permitted_until timestamptz NOT NULL DEFAULT 'epoch',
        -- A call that was cleared before the last stop was applied cannot be sent after this.
        ADD COLUMN quiet_at timestamptz NOT NULL DEFAULT 'epoch',
        -- The claim of the last payout call, and until when the next one waits for its answer.
        ADD COLUMN calling_claim uuid,
        ADD COLUMN calling_until timestamptz NOT NULL DEFAULT 'epoch',
        -- When PayPal's list of events was last compared with this database.
        ADD COLUMN listed_at timestamptz NOT NULL DEFAULT now(),
        -- No earlier release approved anything after this, whatever its clock said.
        ADD COLUMN upgraded_at timestamptz NOT NULL DEFAULT now();

      CREATE INDEX work_in_flight ON work (claim) WHERE claim IS NOT NULL;

      -- What mandate-policy has said of payments that have not ended. The approval may come later.
      CREATE TABLE directives (
        payment_id text PRIMARY KEY,
        directive json NOT NULL,
        must_end boolean NOT NULL
      );
      CREATE INDEX directives_to_end ON directives (payment_id) WHERE must_end;

      -- PayPal has accepted a batch under every number before the next.
      CREATE TABLE batch_numbers (prefix text PRIMARY KEY, next bigint NOT NULL);

      -- What follows from PayPal's recent refusals: for an agent, a rail, or a rail's balance in one currency.
      CREATE TABLE pauses (scope text PRIMARY KEY, pause json NOT NULL, refused_at timestamptz NOT NULL);

      -- A projection.
      CREATE TABLE halts (
        event_id text PRIMARY KEY,
        halted_at timestamptz NOT NULL,
        resumed_at timestamptz,
        batch_prefix text
      );
    `);
  }
}
