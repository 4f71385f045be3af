import { OneWayMigration, type Sql } from '#eventing';

/** Release 2 stored a shared batch as due ten minutes late, to keep release 1 away from it. */
export class DueTimes1801000001000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      LOCK TABLE work;
      UPDATE work SET due_at = due_at - head_start WHERE head_start <> interval '0';
      ALTER TABLE work DROP COLUMN head_start;
    `);
  }
}
