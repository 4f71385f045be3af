import { OneWayMigration, type Sql } from '#eventing';

export class RevokedKeys1801000003001 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      -- A task's key may end twice: by its own revocation, and with a key that it descends from.
      CREATE TABLE revoked_keys (
        key_id text NOT NULL,
        revoked_key_id text NOT NULL,
        revoked_at timestamptz NOT NULL,
        PRIMARY KEY (key_id, revoked_key_id)
      );
      CREATE INDEX revoked_keys_by_cause ON revoked_keys (revoked_key_id);
    `);
  }
}
