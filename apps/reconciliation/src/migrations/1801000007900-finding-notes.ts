import { OneWayMigration, type Sql } from '#eventing';

/** SQL cannot search packed events, so this comes before they are packed. */
export class FindingNotes1801000007900 extends OneWayMigration {
  async up(sql: Sql): Promise<void> {
    await sql.query(`
      ALTER TABLE findings ADD COLUMN notes jsonb NOT NULL DEFAULT '[]';
      UPDATE findings SET notes = noted.notes FROM (
        SELECT stream, jsonb_agg(jsonb_strip_nulls(jsonb_build_object('action', split_part(type, '.', 3), 'note', event #> '{data,note}',
          'by', event #> '{data,by}', 'at', event -> 'time')) ORDER BY position) AS notes
        FROM events, LATERAL (SELECT message::jsonb -> 'event' AS event) AS parsed
        WHERE type ~ '^outlay[.]finding[.](explained|accept)' GROUP BY stream
      ) AS noted WHERE stream = 'finding:' || findings.id;
    `);
  }
}
