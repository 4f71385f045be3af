import { OneWayMigration, type Sql } from '#eventing';

export class Documents1801000010000 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE payments ADD invoice_total bigint, ADD documents jsonb;
      CREATE INDEX payments_by_document ON payments USING gin (documents jsonb_path_ops) WHERE documents IS NOT NULL;

      -- No event holds these, so a rebuild keeps them.
      CREATE TABLE documents (
        id text PRIMARY KEY,
        sha256 text NOT NULL,
        -- Those who may read it and pay it.
        agents text[] NOT NULL,
        added_at timestamptz NOT NULL,
        content json NOT NULL,
        text text NOT NULL,
        file bytea NOT NULL
      );
      -- Most are PDFs, which compress no further.
      ALTER TABLE documents ALTER file SET STORAGE EXTERNAL;
      CREATE INDEX documents_by_age ON documents (added_at);
    `);
  }
}
