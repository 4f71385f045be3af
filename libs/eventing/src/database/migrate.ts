import { MigrationExecutor, type EntityManager, type MigrationInterface } from 'typeorm';
import { Database, type Connections, type OrmParts, type Sql } from './database.js';
import { isDeadlock } from './failures.js';
import { DataFormat1799000000000 } from './migrations/1799000000000-data-format.js';
import { Resilience1799000001000 } from './migrations/1799000001000-resilience.js';
import { EventingTables1798000000000 } from './migrations/1798000000000-eventing-tables.js';
import { FormatThree1801000000000 } from './migrations/1801000000000-format-3.js';
import { DeadLetters1801000000001 } from './migrations/1801000000001-dead-letters.js';
import { EventBatches1801000008000 } from './migrations/1801000008000-event-batches.js';
import { hasRows, readValues } from './queries.js';

/** How far a long migration has come. `what` is a plural noun, such as "events". */
export interface MigrationProgress {
  readonly what: string;
  readonly done: number;
  readonly total: number;
}

/** A migration that rewrites history. Each step commits by itself, and `up` runs once a step finds nothing left to do. */
export interface LongMigration extends MigrationInterface {
  step(sql: Sql): Promise<MigrationProgress | undefined>;
}

export interface MigrateOptions {
  /** If it exists, it gets what the service needs and no more. */
  readonly role?: string | undefined;
  readonly onProgress?: (progress: MigrationProgress) => void;
}

export interface SchemaDefinition {
  /** TypeORM orders migrations by the 13-digit time that ends the class's name. */
  readonly migrations: readonly (new () => MigrationInterface)[];
  readonly entities?: OrmParts['entities'];
  /** Tables that the service's role may add to but never change. The event store's always are. */
  readonly appendOnlyTables?: readonly string[];
}

/** The newest that halts older replicas. The later ones change what those would read. */
const FORMAT_MIGRATION = FormatThree1801000000000;

const timeOf = ({ name }: { name: string }): number => Number(name.slice(-13));

/** In the order in which they run. */
const migrationsOf = (definition: SchemaDefinition): (new () => MigrationInterface)[] =>
  [
    EventingTables1798000000000,
    DataFormat1799000000000,
    Resilience1799000001000,
    FormatThree1801000000000,
    DeadLetters1801000000001,
    EventBatches1801000008000,
    ...definition.migrations,
  ].sort((a, b) => timeOf(a) - timeOf(b));

const MAX_DEADLOCKS = 10;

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
  const hasTable = await hasRows(database, `SELECT WHERE to_regclass('migrations') IS NOT NULL`);
  const applied = hasTable ? await readValues(database, 'SELECT name FROM migrations') : [];
  return migrationsOf(definition).flatMap(({ name }) => (applied.includes(name) ? [] : name));
}

export function migrate(
  database: Database,
  definition: SchemaDefinition,
  { role, onProgress }: MigrateOptions = {},
): Promise<void> {
  return migrateThrough(database, Infinity, onProgress, async (sql) => {
    if (role && (await isOtherRole(sql, role)))
      await grant(sql, database.connections.schema, definition, role);
  });
}

/** Migrates only as far as the data format. Answers whether an older release had the schema, and more is left to do. */
export async function haltOlderReplicas(database: Database, definition: SchemaDefinition): Promise<boolean> {
  const pending = await pendingMigrations(database, definition);
  if (pending.length === 0 || pending.includes(EventingTables1798000000000.name)) return false;
  await migrateThrough(database, timeOf(FORMAT_MIGRATION));
  return true;
}

/** Each migration commits by itself, so a run that was interrupted goes on where it stopped. `finish` commits with the last. */
async function migrateThrough(
  database: Database,
  time: number,
  onProgress?: MigrateOptions['onProgress'],
  finish?: (sql: Sql) => Promise<void>,
): Promise<void> {
  const step = async (manager: EntityManager): Promise<boolean> => {
    const sql: Sql = manager;
    await ensureSchema(sql, database.connections.schema);
    const executor = new MigrationExecutor(database.orm, manager.queryRunner);
    const [next, ...later] = (await executor.getPendingMigrations()).filter((each) => timeOf(each) <= time);
    const progress = await (next?.instance as Partial<LongMigration> | undefined)?.step?.(sql);
    if (progress) {
      onProgress?.(progress);
      return false;
    }
    if (next) await executor.executeMigration(next);
    if (later.length === 0) await finish?.(sql);
    return later.length === 0;
  };
  for (let deadlocks = 0; ;) {
    try {
      if (await database.orm.transaction(step)) return;
    } catch (error) {
      // Older replicas may still be at work in the tables.
      if (!isDeadlock(error) || ++deadlocks > MAX_DEADLOCKS) throw error;
    }
  }
}

/** Call it in a transaction, which then has the schema to itself: replicas start together. */
export async function ensureSchema(tx: Sql, schema: string): Promise<void> {
  await tx.query('SELECT pg_advisory_xact_lock(hashtext($1))', [`outlay migrate ${schema}`]);
  // IF NOT EXISTS would ask for the right to create schemas even where an admin has made this one.
  const existing = await tx.query('SELECT FROM pg_namespace WHERE nspname = $1', [schema]);
  if (existing.length === 0) await tx.query(`CREATE SCHEMA ${schema}`);
}

export const isOtherRole = (sql: Sql, role: string): Promise<boolean> =>
  hasRows(sql, 'SELECT FROM pg_roles WHERE rolname = $1 AND rolname <> current_user', [role]);

async function grant(sql: Sql, schema: string, definition: SchemaDefinition, role: string): Promise<void> {
  const [closed] = await sql.query<{ name: string }>(
    `SELECT quote_ident(current_database()) AS name WHERE NOT has_database_privilege($1, current_database(), 'CONNECT')`,
    [role],
  );
  if (closed) await sql.query(`GRANT CONNECT ON DATABASE ${closed.name} TO ${role}`);
  const appendOnly = ['events', 'stream_runs', ...(definition.appendOnlyTables ?? [])].join(', ');
  await sql.query(`
    GRANT USAGE ON SCHEMA ${schema} TO ${role};
    GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON ALL TABLES IN SCHEMA ${schema} TO ${role};
    GRANT USAGE ON ALL SEQUENCES IN SCHEMA ${schema} TO ${role};
    REVOKE UPDATE, DELETE, TRUNCATE ON ${appendOnly} FROM ${role};
    REVOKE INSERT, UPDATE, DELETE, TRUNCATE ON migrations FROM ${role};
  `);
}
