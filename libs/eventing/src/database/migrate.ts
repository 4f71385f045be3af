import type { MigrationInterface } from 'typeorm';
import { Database, type Connections, type OrmParts } from './database.js';
import { DataFormat1799000000000 } from './migrations/1799000000000-data-format.js';
import { Resilience1799000001000 } from './migrations/1799000001000-resilience.js';
import { EventingTables1798000000000 } from './migrations/1798000000000-eventing-tables.js';

export interface SchemaDefinition {
  /** TypeORM orders migrations by the 13-digit time that ends the class's name. */
  readonly migrations: readonly (new () => MigrationInterface)[];
  readonly entities?: OrmParts['entities'];
  /** Tables that the service's role may add to but never change. `events` always is one. */
  readonly appendOnlyTables?: readonly string[];
}

const migrationsOf = (definition: SchemaDefinition): (new () => MigrationInterface)[] => [
  EventingTables1798000000000,
  ...definition.migrations,
  DataFormat1799000000000,
  Resilience1799000001000,
];

export async function openDatabase(
  connections: Connections,
  definition: SchemaDefinition,
): Promise<Database> {
  const database = new Database(connections, {
    migrations: migrationsOf(definition),
    entities: definition.entities ?? [],
  });
  await database.orm.initialize();
  return database;
}

/** Needs no right to change the schema, so a service's own role can ask. */
export async function pendingMigrations(database: Database, definition: SchemaDefinition): Promise<string[]> {
  const [table] = await database.query<{ found: boolean }>(
    `SELECT to_regclass('migrations') IS NOT NULL AS found`,
  );
  const applied = table?.found ? await database.query<{ name: string }>('SELECT name FROM migrations') : [];
  return migrationsOf(definition)
    .map(({ name }) => name)
    .filter((name) => !applied.some((row) => row.name === name));
}

/** Brings the schema up to date and, if `role` exists, gives it what the service needs and no more. */
export async function migrate(
  database: Database,
  definition: SchemaDefinition,
  role?: string,
): Promise<void> {
  const { schema, embedded } = database.connections;
  // Replicas start together, and neither TypeORM nor CREATE SCHEMA takes a lock of its own.
  const lock = embedded ? undefined : await database.connections.connect();
  try {
    await lock?.query('SELECT pg_advisory_lock(hashtext($1))', [`outlay migrate ${schema}`]);
    const existing = await database.query('SELECT FROM pg_namespace WHERE nspname = $1', [schema]);
    if (existing.length === 0) await database.query(`CREATE SCHEMA ${schema}`);
    await database.orm.runMigrations({ transaction: 'all' });
    if (role) await grant(database, definition, role);
  } finally {
    lock?.release(true);
  }
}

async function grant(database: Database, definition: SchemaDefinition, role: string): Promise<void> {
  const others = await database.query('SELECT FROM pg_roles WHERE rolname = $1 AND rolname <> current_user', [
    role,
  ]);
  if (others.length === 0) return;
  const { schema } = database.connections;
  const appendOnly = ['events', ...(definition.appendOnlyTables ?? [])].join(', ');
  await database.query(`
    GRANT USAGE ON SCHEMA ${schema} TO ${role};
    GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON ALL TABLES IN SCHEMA ${schema} TO ${role};
    GRANT USAGE ON ALL SEQUENCES IN SCHEMA ${schema} TO ${role};
    REVOKE UPDATE, DELETE, TRUNCATE ON ${appendOnly} FROM ${role};
    REVOKE INSERT, UPDATE, DELETE, TRUNCATE ON migrations FROM ${role};
  `);
}
