import type { ServiceName } from '#contracts';
import type { Database, ServiceStore } from '#eventing';
import {
  closeServiceStore,
  createLogger,
  ensureMigrated,
  openServiceDatabase,
  openServiceStore,
  postgresFrom,
  readServiceSettings,
  type Environment,
  type Infrastructure,
  type ServiceDefinition,
  type ServiceSettings,
  type SettingsSpec,
} from '#service';
import { UsageError } from './failure.js';
import { DataFolder } from './local/data-folder.js';
import { lockFolder } from './local/folder-lock.js';
import { openLocalInfrastructure } from './local/infrastructure.js';
import { servedInfrastructure } from './served.js';
import { loadService } from './services.js';

/** How maintenance commands reach a service's data: by its own settings, or through the folder of `outlay up`. */

const logger = createLogger('cli', 'warn', process.stderr);

/** No service is called, but the gateway's settings insist on addresses. */
export const NO_ADDRESSES: Environment = Object.fromEntries(
  ['MANDATE_POLICY', 'PAYMENT_EXECUTOR', 'LEDGER', 'RECONCILIATION'].map((name) => [
    `OUTLAY_${name}_URL`,
    'http://127.0.0.1',
  ]),
);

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
export function withDatabase<Result>(
  service: ServiceName,
  data: string | undefined,
  work: (database: Database, definition: ServiceDefinition) => Promise<Result>,
): Promise<Result> {
  return withDatabaseAsItIs(service, data, async (database, definition) => {
    await ensureMigrated(database, definition, data !== undefined);
    return work(database, definition);
  });
}

export async function withDatabaseAsItIs<Result>(
  service: ServiceName,
  data: string | undefined,
  work: (database: Database, definition: ServiceDefinition) => Promise<Result>,
): Promise<Result> {
  const definition = await loadService(service);
  const use = async (infrastructure: Pick<Infrastructure, 'connections'>): Promise<Result> => {
    const database = await openServiceDatabase(definition, infrastructure);
    return work(database, definition).finally(() => database.close());
  };
  return data === undefined ? use({ connections: postgresFrom(process.env) }) : inFolder(data, service, use);
}

export async function withStore<Result>(
  service: ServiceName,
  data: string | undefined,
  work: (
    store: ServiceStore,
    definition: ServiceDefinition,
    settings: ServiceSettings<SettingsSpec>,
  ) => Promise<Result>,
): Promise<Result> {
  const definition = await loadService(service);
  const use = async (infrastructure: Infrastructure, environment: Environment): Promise<Result> => {
    const settings = readServiceSettings(definition, environment);
    const store = await openServiceStore(definition, settings, infrastructure, logger);
    return work(store, definition, settings).finally(() => closeServiceStore(store));
  };
  return data === undefined
    ? use(servedInfrastructure(definition, process.env), process.env)
    : inFolder(data, service, use);
}
