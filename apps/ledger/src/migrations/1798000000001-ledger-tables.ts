import type { MigrationInterface, QueryRunner } from 'typeorm';

export class LedgerTables1798000000001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE records (
        idx bigint PRIMARY KEY CHECK (idx >= 0),
        event_id uuid NOT NULL UNIQUE,
        -- The id of the key that this record announces.
        announces text,
        -- The leaf hash, then the hash of each subtree that this leaf completes: 32 bytes a level.
        hashes bytea NOT NULL,
        record text NOT NULL
      );
      CREATE INDEX records_announcing ON records (announces) WHERE announces IS NOT NULL;
      CREATE TABLE refs (ref text COLLATE "C" NOT NULL, idx bigint NOT NULL, PRIMARY KEY (ref, idx));
      CREATE TABLE checkpoints (size bigint PRIMARY KEY, note text NOT NULL);

      -- Events that arrived while the chain could not be added to.
      CREATE TABLE waiting (
        seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        event_id uuid NOT NULL UNIQUE,
        message text NOT NULL
      );

      -- Its row lock is the sequencer.
      CREATE TABLE head (
        only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
        -- The incarnation of the database that was found level with the anchor, with nothing waiting.
        open_incarnation text,
        halted_reason text,
        restoring boolean NOT NULL DEFAULT false,
        -- The first leaf of the newest segment known to be in the anchor.
        anchored_from bigint
      );
      INSERT INTO head DEFAULT VALUES;
    `);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('The ledger is never dropped; restore a backup instead'));
  }
}
