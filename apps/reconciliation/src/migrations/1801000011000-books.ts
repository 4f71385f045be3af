import { OneWayMigration, type Sql } from '#eventing';

export class Books1801000011000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE payments ADD document_ids text[];
      CREATE TABLE account_mappings (version integer PRIMARY KEY, view json NOT NULL);
    `);
  }
}
