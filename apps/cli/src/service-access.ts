import type { ServiceName } from '#contracts';
import { migrate, type Database, type ServiceStore } from '#eventing';
import {
  closeServiceStore,
  createLogger,
  assertMigrated,
  openServiceDatabase,
  openServiceStore,
  postgresFrom,
  readServiceSettings,
  type CommonSettings,
  type Environment,
  type Infrastructure,
  type ServiceDefinition,
} from '#service';
import { UsageError } from './failure.js';
import { DataFolder } from './local/data-folder.js';
import { lockFolder } from './local/folder-lock.js';
import { openLocalInfrastructure } from './local/infrastructure.js';
import { servedInfrastructure } from './served.js';
import { loadService } from './services.js';
import { openSharedInfrastructure } from './single-process/infrastructure.js';
import { progressLine, type ProgressLine } from './terminal.js';
import { NO_ADDRESSES } from './single-process/services.js';
import { singleProcessIn } from './single-process/settings.js';

/** How maintenance commands reach a service's data: by its own settings, those of a single process, or the folder of `outlay up`. */

const logger = createLogger('cli', 'warn', process.stderr);

async function inFolder<Result>(
  data: string,
  service: ServiceName,
  work: (infrastructure: Infrastructure, environment: Environment) => Promise<Result>,
): Promise<Result> {
  const folder = new DataFolder(data, process.env);
  if (!folder.exists) throw new UsageError(`${data} is not a folder that "outlay up" has used.`);
  const unlock = folder.identity.database === 'pglite' ? await lockFolder(folder.path) : undefined;
  const infrastructure = await openLocalInfrastructure(folder, logger);
  try {
    return await work(infrastructure, { ...NO_ADDRESSES, ...folder.settingsOf(service) });
  } finally {
    await infrastructure.close();
    unlock?.();
  }
}

/** A data folder is migrated on the way, as "outlay up" would do. A server's database is its owner's to migrate. */
export async function withDatabase<Result>(
  service: ServiceName,
  data: string | undefined,
  work: (database: Database, definition: ServiceDefinition) => Promise<Result>,
): Promise<Result> {
  const definition = await loadService(service);
  const use = (connections: Infrastructure['connections']): Promise<Result> =>
    withDatabaseAsItIs(definition, connections, async (database) => {
      await (data === undefined ? assertMigrated : migrateAloud)(database, definition);
      return work(database, definition);
    });
  return data === undefined
    ? use(postgresFrom(singleProcessIn(process.env)?.settingsOf(service) ?? process.env))
    : inFolder(data, service, (infrastructure) => use((schema) => infrastructure.connections(schema)));
}

export async function migrateAloud(
  database: Database,
  definition: ServiceDefinition,
  role?: string,
): Promise<void> {
  let line: ProgressLine | undefined;
  await migrate(database, definition, {
    role,
    onProgress: ({ what, done, total }) =>
      (line ??= progressLine(`Migrating the ${what} of ${definition.name}`)).update(done, total),
  }).finally(() => line?.end());
}

export async function withDatabaseAsItIs<Result>(
  definition: ServiceDefinition,
  connections: Infrastructure['connections'],
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = await openServiceDatabase(definition, { connections });
  return work(database).finally(() => database.close());
}

export async function withStore<Result>(
  service: ServiceName,
  data: string | undefined,
  work: (store: ServiceStore, definition: ServiceDefinition, settings: CommonSettings) => Promise<Result>,
): Promise<Result> {
  const definition = await loadService(service);
  const use = async (infrastructure: Infrastructure, environment: Environment): Promise<Result> => {
    const settings = readServiceSettings(definition, environment);
    const store = await openServiceStore(definition, settings, infrastructure, logger);
    return work(store, definition, settings).finally(() => closeServiceStore(store));
  };
  if (data !== undefined) return inFolder(data, service, use);
  const single = singleProcessIn(process.env);
  if (!single) return use(servedInfrastructure(definition, process.env), process.env);
  const shared = await openSharedInfrastructure(single, logger);
  return use(shared.of(service), { ...NO_ADDRESSES, ...single.settingsOf(service) }).finally(() =>
    shared.close(),
  );
}
