import { Argument, type Command } from 'commander';
import type { ServiceName } from '#contracts';
import { reportChecks } from '../checks/result.js';
import { UsageError } from '../failure.js';
import { loadService, SERVICE_NAMES } from '../services.js';
import type { ServiceOptions } from './maintenance.js';

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description("check a service's settings, keys, database, broker and PayPal access, without moving money")
    .addArgument(
      new Argument('[service]', "by default the signing key's owner, or payment-executor").choices(
        SERVICE_NAMES,
      ),
    )
    .option('--data <dir>', 'the folder of "outlay up", in place of the service\'s OUTLAY_* settings')
    .option('--json', 'print JSON')
    .action(doctor);
}

async function doctor(named: ServiceName | undefined, options: ServiceOptions): Promise<void> {
  const { examine, serviceOfKey } = await import('../checks/doctor.js');
  const service = named ?? serviceOfKey(process.env) ?? 'payment-executor';
  const definition = await loadService(service);
  if (options.data === undefined) return reportChecks(options, await examine(definition, process.env));

  const { DataFolder } = await import('../local/data-folder.js');
  const { NO_ADDRESSES } = await import('../service-access.js');
  const folder = new DataFolder(options.data, process.env);
  if (!folder.exists) throw new UsageError(`${options.data} is not a folder that "outlay up" has used.`);
  const unused = {
    database: folder.identity.database === 'pglite' ? 'The data is in PGlite, inside the folder.' : undefined,
    broker: folder.identity.transport === 'database' ? 'Events pass through the database.' : undefined,
  };
  reportChecks(
    options,
    await examine(definition, { ...NO_ADDRESSES, ...folder.settingsOf(service) }, unused),
  );
}
