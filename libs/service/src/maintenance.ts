import {
  busState,
  Keyring,
  migrate,
  openDatabase,
  pendingMigrations,
  type Database,
  type ServiceStore,
} from '#eventing';
import { readSettings, SettingsError, type Environment } from '#settings';
import type { ServiceDefinition } from './definition.js';
import { proxiesIn } from './egress/proxy.js';
import { schemaOf, type Infrastructure } from './infrastructure.js';
import type { Logger } from './telemetry/logger.js';
import type { CommonSettings } from './settings/common.js';

export function readServiceSettings<Settings extends CommonSettings>(
  definition: ServiceDefinition<Settings>,
  environment: Environment,
): Settings {
  const settings = readSettings(definition.settings, environment) as Settings;
  // A malformed proxy is reported now, and not at the first call.
  proxiesIn(environment);
  const problems = definition.checkSettings?.(settings) ?? [];
  if (
    !settings.trustedKeys.some(
      ({ kid, service }) => kid === settings.signingKey.kid && service === definition.name,
    )
  ) {
    problems.push(
      `OUTLAY_TRUSTED_KEYS does not list the public half of OUTLAY_SIGNING_KEY for ${definition.name}`,
    );
  }
  if (problems.length > 0) throw new SettingsError(problems);
  return settings;
}

export function openServiceDatabase(
  definition: ServiceDefinition,
  infrastructure: Pick<Infrastructure, 'connections'>,
): Promise<Database> {
  return openDatabase(infrastructure.connections(schemaOf(definition.name)), definition);
}

export async function assertMigrated(database: Database, definition: ServiceDefinition): Promise<void> {
  const pending = await pendingMigrations(database, definition);
  if (pending.length > 0)
    throw new Error(`The database of ${definition.name} lacks ${pending.join(', ')}. Run "outlay migrate".`);
}

async function migrateOnStart(
  database: Database,
  definition: ServiceDefinition,
  logger: Logger,
): Promise<void> {
  if ((await pendingMigrations(database, definition)).length === 0) return;
  let loggedAt = -Infinity;
  await migrate(database, definition, {
    onProgress(progress) {
      if (performance.now() - loggedAt < 5_000) return;
      loggedAt = performance.now();
      logger.warn(progress, 'Migrating stored history. If this is interrupted, it goes on where it stopped');
    },
  });
}

/** A service's database, migrated, and its link to the topics, with nothing running. */
export async function openServiceStore(
  definition: ServiceDefinition,
  settings: CommonSettings,
  infrastructure: Infrastructure,
  logger: Logger,
): Promise<ServiceStore> {
  const database = await openServiceDatabase(definition, infrastructure);
  const transport = infrastructure.transport(definition.name, logger);
  try {
    await (settings.migrateOnStart ? migrateOnStart : assertMigrated)(database, definition, logger);
    // Its offsets are those of the tables, and Kafka has none of its events.
    if (transport.isIndependent && (await busState(database)) === 'open')
      throw new Error(
        'This database is that of a single process, whose events have not been moved to Kafka. Run "outlay move-to-kafka".',
      );
  } catch (error) {
    await database.close();
    throw error;
  }
  return {
    service: definition.name,
    database,
    transport,
    keyring: new Keyring(settings.deployment, settings.trustedKeys),
    consumedTopics: definition.consumedTopics,
    distrustsDumps: infrastructure.distrustsDumps,
  };
}

export async function closeServiceStore({ transport, database }: ServiceStore): Promise<void> {
  await transport.close();
  await database.close();
}
