import { OneWayMigration, type Sql } from '#eventing';

/** SQL cannot search packed events, so this comes before they are packed. */
export class KeyMakers1801000007900 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE keys ADD COLUMN maker_id text;
      UPDATE keys SET maker_id = message::jsonb #>> '{event,data,by,id}' FROM events
      WHERE type LIKE 'outlay.key.created.%' AND stream = 'key/' || keys.id COLLATE "default";
      CREATE INDEX keys_by_maker ON keys (maker_id);
    `);
  }
}
