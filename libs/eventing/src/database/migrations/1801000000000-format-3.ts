import type { Sql } from '../database.js';
import { OneWayMigration } from '../one-way-migration.js';

/** Halts the replicas of releases 1 and 2. It commits alone, so that they stop before any table changes under them. */
export class FormatThree1801000000000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query('UPDATE service_state SET data_format = 3');
  }
}
