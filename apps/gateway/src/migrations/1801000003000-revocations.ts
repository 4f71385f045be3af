import { OneWayMigration, type Sql } from '#eventing';

export class Revocations1801000003000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      CREATE INDEX keys_by_parent ON keys (parent_id) WHERE parent_id IS NOT NULL;

      -- Revocations that mandate-policy may not have heard of. A rebuild or a recovery fills it again, which is harmless.
      CREATE TABLE untold_revocations (key_id text COLLATE "C" PRIMARY KEY);
      INSERT INTO untold_revocations (key_id) SELECT id FROM keys WHERE revoked_at IS NOT NULL;
    `);
  }
}
