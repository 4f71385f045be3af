import { createReadStream } from 'node:fs';
import { Argument, type Command } from 'commander';
import type { ServiceName } from '#contracts';
import { messageOf, UsageError } from '../failure.js';
import { loadService, SERVICE_NAMES } from '../services.js';
import { rolePrefixOption } from '../sql-names.js';
import { printError, progressLine, report, type JsonOption } from '../terminal.js';

export interface ServiceOptions extends JsonOption {
  readonly data?: string;
}

export function serviceCommand(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .addArgument(new Argument('<service>').choices(SERVICE_NAMES))
    .option('--data <dir>', 'the folder of "outlay up", in place of the service\'s OUTLAY_* settings')
    .option('--json', 'print JSON');
}

export function addMaintenance(program: Command): void {
  program
    .command('migrate')
    .description("bring the services' schemas up to date, as the database's owner, and grant their roles")
    .addArgument(new Argument('[services...]', 'all by default').choices(SERVICE_NAMES))
    .addOption(rolePrefixOption())
    .option(
      '--create-roles <dir>',
      'first create missing roles, with the passwords in the folder from "outlay init"',
    )
    .option('--single-process', 'also make the tables that "outlay serve all" passes events through')
    .option('--json', 'print JSON')
    .action(migrateAll);
  serviceCommand(program, 'rebuild', "recreate a service's projections from its events").action(
    rebuildService,
  );
  serviceCommand(
    program,
    'recover',
    'bring a service that was restored from a backup level with what it had published',
  )
    .option('--from <export>', 'a ledger export, for events that the topic no longer holds')
    .action(recoverService);
  serviceCommand(program, 'republish', "publish a service's events again, after a topic was lost").action(
    republishService,
  );
}

async function migrateAll(
  named: ServiceName[],
  options: JsonOption & { rolePrefix: string; createRoles?: string; singleProcess?: boolean },
): Promise<void> {
  const { haltOlderReplicas, pendingMigrations } = await import('#eventing');
  const { createRoleSql, roleOf } = await import('../grants.js');
  const { SecretsFolder } = await import('../secrets.js');
  const { migrateAloud, withDatabaseAsItIs } = await import('../service-access.js');
  const { postgresFrom } = await import('#service');
  const { busDatabaseIn, migrateBus } = await import('../single-process/bus.js');
  const { singleProcessIn } = await import('../single-process/settings.js');
  const connections = postgresFrom(singleProcessIn(process.env)?.ownerSettings() ?? process.env);
  const applied: Record<string, string[]> = {};
  const services = named.length > 0 ? named : SERVICE_NAMES;
  let isUpgrade = false;
  // All halt before any table changes, the executor first: once the gateway has halted, nobody can freeze.
  for (const service of new Set([...services.filter((name) => name === 'payment-executor'), ...services])) {
    const definition = await loadService(service);
    await withDatabaseAsItIs(definition, connections, async (database) => {
      applied[service] = await pendingMigrations(database, definition);
      if (await haltOlderReplicas(database, definition)) isUpgrade = true;
    });
  }
  if (isUpgrade)
    printError(
      'Older replicas have halted. Changing the tables, which waits for any backup or query that still reads them.',
    );
  for (const service of services) {
    const definition = await loadService(service);
    await withDatabaseAsItIs(definition, connections, async (database) => {
      const role = roleOf(options.rolePrefix, service);
      const exists = (await database.query('SELECT FROM pg_roles WHERE rolname = $1', [role])).length > 0;
      if (!exists && options.createRoles !== undefined) {
        await database.query(
          createRoleSql(options.rolePrefix, service, new SecretsFolder(options.createRoles)),
        );
      } else if (!exists) {
        printError(
          `There is no role ${role}, so nothing is granted to it. "outlay init" prints the SQL for it.`,
        );
      }
      await migrateAloud(database, definition, role);
    });
  }
  if (options.singleProcess) {
    const bus = busDatabaseIn(connections);
    await migrateBus(bus, roleOf(options.rolePrefix, 'gateway')).finally(() => bus.close());
  }
  report(
    options,
    { applied },
    ...services.map((service) => `${service}: ${applied[service]?.join(', ') || 'up to date'}`),
  );
}

async function rebuildService(service: ServiceName, options: ServiceOptions): Promise<void> {
  const { rebuild } = await import('#eventing');
  const { withDatabase } = await import('../service-access.js');
  const progress = progressLine('Events applied');
  const events = await withDatabase(service, options.data, (database, { projection }) =>
    rebuild(database, projection, progress.update),
  );
  progress.end();
  report(options, { service, events }, `Rebuilt ${service} from ${events} events.`);
}

async function recoverService(
  service: ServiceName,
  options: ServiceOptions & { from?: string },
): Promise<void> {
  const { recover } = await import('#eventing');
  const { withStore } = await import('../service-access.js');
  const { from } = options;
  const archive = from === undefined ? undefined : await archiveIn(from);
  const progress = progressLine('Events recovered');
  const events = await withStore(service, options.data, (store, definition) =>
    recover(store, {
      projection: definition.projection,
      archive: archive?.(),
      beforeResuming: async (mayLackEvents) =>
        definition.recover?.(store, { archive: archive?.(), mayLackEvents }),
      onProgress: progress.update,
    }),
  );
  progress.end();
  report(
    options,
    { service, events },
    `Recovered ${events} events of ${service} and rewound its consumers. It resumes by itself.`,
  );
}

/** The file is tried first, so that a wrong name does not halt the service. */
async function archiveIn(path: string): Promise<() => AsyncIterable<string>> {
  const { readExportMessages, readLines } = await import('#ledger-proofs');
  const messages = (): AsyncGenerator<string> => readExportMessages(readLines(createReadStream(path)));
  const trial = messages();
  await trial
    .next()
    .catch((error: unknown) => Promise.reject(new UsageError(`${path} cannot be used: ${messageOf(error)}`)));
  await trial.return(undefined);
  return messages;
}

async function republishService(service: ServiceName, options: ServiceOptions): Promise<void> {
  const { republish } = await import('#eventing');
  const { withDatabase } = await import('../service-access.js');
  const events = await withDatabase(service, options.data, republish);
  report(
    options,
    { service, events },
    `Queued ${events} events. The running ${service} publishes them; consumers drop those that they have.`,
  );
}
