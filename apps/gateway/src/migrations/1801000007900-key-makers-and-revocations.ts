import { OneWayMigration, type Sql } from '#eventing';

/** SQL cannot search packed events, so this comes before they are packed. */
export class KeyMakersAndRevocations1801000007900 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE keys ADD COLUMN maker_id text;
      UPDATE keys SET maker_id = message::jsonb #>> '{event,data,by,id}' FROM events
      WHERE type LIKE 'outlay.key.created.%' AND stream = 'key/' || keys.id COLLATE "default";
      CREATE INDEX keys_by_maker ON keys (maker_id);
      CREATE INDEX keys_by_parent ON keys (parent_id) WHERE parent_id IS NOT NULL;

      -- Revocations that mandate-policy may not have heard of. A rebuild or a recovery fills it again, which is harmless.
      CREATE TABLE untold_revocations (key_id text COLLATE "C" PRIMARY KEY);
      INSERT INTO untold_revocations (key_id) SELECT id FROM keys WHERE revoked_at IS NOT NULL;
    `);
  }
}
