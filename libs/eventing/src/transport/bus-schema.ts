import type { Database, Sql } from '../database/database.js';
import { ensureSchema, isOtherRole } from '../database/migrate.js';
import { readValues } from '../database/queries.js';

export const BUS_SCHEMA = 'bus';

/** `open` while events pass through this database, and `moved` once they have been moved to Kafka. */
export type BusState = 'absent' | 'open' | 'moved';

/** It reads only the catalog, so any role can ask. */
export async function busState(sql: Sql): Promise<BusState> {
  const tables = await readValues(sql, 'SELECT tablename FROM pg_tables WHERE schemaname = $1', [BUS_SCHEMA]);
  return tables.includes('moved') ? 'moved' : tables.includes('messages') ? 'open' : 'absent';
}

/** Makes the tables where they are missing, and lets `role` use them if it exists. */
export async function createBus(database: Database, role?: string): Promise<void> {
  const { schema } = database.connections;
  await database.transaction(async (tx) => {
    await ensureSchema(tx, schema);
    await tx.query(`
      CREATE TABLE IF NOT EXISTS topics (topic text PRIMARY KEY, low bigint NOT NULL DEFAULT 0, high bigint NOT NULL);
      CREATE TABLE IF NOT EXISTS messages (
        topic text, position bigint, message bytea NOT NULL, published_at timestamptz NOT NULL DEFAULT now(),
        PRIMARY KEY (topic, position)
      );
      CREATE TABLE IF NOT EXISTS offsets (reader text, topic text, next_offset bigint NOT NULL, PRIMARY KEY (reader, topic));
      CREATE TABLE IF NOT EXISTS leases (name text PRIMARY KEY, holder text NOT NULL, expires_at timestamptz NOT NULL);
    `);
    if (role && (await isOtherRole(tx, role)))
      await tx.query(`
        GRANT USAGE ON SCHEMA ${schema} TO ${role};
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA ${schema} TO ${role};
      `);
  });
}

/** When the last lease of a process ends, in epoch milliseconds. Undefined if none is running. */
export async function busLeasedUntil(sql: Sql): Promise<number | undefined> {
  const [row] = await sql.query<{ until: Date | null }>(
    'SELECT max(expires_at) AS until FROM leases WHERE expires_at > clock_timestamp()',
  );
  return row?.until?.getTime();
}

/** The event stores hold every message. Without its tables, a process that was overlooked can neither publish nor consume. */
export async function closeBus(tx: Sql): Promise<void> {
  await tx.query(
    'DROP TABLE topics, messages, offsets, leases; CREATE TABLE moved AS SELECT now() AS moved_at',
  );
}
