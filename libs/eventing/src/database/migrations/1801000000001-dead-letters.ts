import type { Sql } from '../database.js';
import { OneWayMigration } from '../one-way-migration.js';

export class DeadLetters1801000000001 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      -- Waits for what older replicas began before they halted, so that no later migration misses a row of theirs.
      LOCK TABLE streams, inbox IN EXCLUSIVE MODE;

      ALTER TABLE marks RENAME TO topic_offsets;
      ALTER TABLE set_aside RENAME TO dead_letters;
      ALTER TABLE dead_letters DROP COLUMN reader_format;
      -- The two reasons that releases 1 and 2 gave for an event that this one may be able to read.
      UPDATE dead_letters SET replay_requested = true WHERE reason ~ 'release does not know|does not fit its type';
    `);
  }
}
