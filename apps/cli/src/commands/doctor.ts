import { Argument, type Command } from 'commander';
import type { ServiceName } from '#contracts';
import type { Environment } from '#service';
import type { Examination } from '../checks/doctor.js';
import { reportChecks, type CheckResult } from '../checks/result.js';
import { UsageError } from '../failure.js';
import { loadService, SERVICE_NAMES } from '../services.js';
import type { ServiceOptions } from './maintenance.js';

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description("check a service's settings, keys, database, broker and PayPal access, without moving money")
    .addArgument(
      new Argument(
        '[service]',
        "by default the signing key's owner, or all of a single process, or payment-executor",
      ).choices(SERVICE_NAMES),
    )
    .option('--data <dir>', 'the folder of "outlay up", in place of the service\'s OUTLAY_* settings')
    .option(
      '--certificate-url <url>',
      "a webhook delivery's paypal-cert-url, whose whole chain is then checked",
    )
    .option('--json', 'print JSON')
    .action(doctor);
}

const THROUGH_DATABASE = 'Events pass through the database.';

async function doctor(
  named: ServiceName | undefined,
  options: ServiceOptions & { certificateUrl?: string },
): Promise<void> {
  const { examine, serviceOfKey } = await import('../checks/doctor.js');
  const { NO_ADDRESSES } = await import('../single-process/services.js');
  const { certificateUrl, data } = options;
  const together = await (data === undefined ? singleProcess() : dataFolder(data));
  const examineOne = async (service: ServiceName): Promise<CheckResult[]> => {
    const environment = together ? { ...NO_ADDRESSES, ...together.settingsOf(service) } : process.env;
    return examine(await loadService(service), environment, { unused: together?.unused, certificateUrl });
  };
  if (named || !together || data !== undefined)
    return reportChecks(options, await examineOne(named ?? serviceOfKey(process.env) ?? 'payment-executor'));
  const results: CheckResult[] = [];
  for (const service of SERVICE_NAMES)
    results.push(
      ...(await examineOne(service)).map((result) => ({ ...result, check: `${service} ${result.check}` })),
    );
  reportChecks(options, results);
}

/** Services that share a process. */
interface Together extends Examination {
  settingsOf(service: ServiceName): Environment;
}

async function singleProcess(): Promise<Together | undefined> {
  const { isSet, singleProcessIn } = await import('../single-process/settings.js');
  const single = singleProcessIn(process.env);
  const broker = isSet(process.env, 'OUTLAY_KAFKA_BROKERS') ? undefined : THROUGH_DATABASE;
  return single && { settingsOf: (service) => single.settingsOf(service), unused: { broker } };
}

async function dataFolder(path: string): Promise<Together> {
  const { DataFolder } = await import('../local/data-folder.js');
  const folder = new DataFolder(path, process.env);
  if (!folder.exists) throw new UsageError(`${path} is not a folder that "outlay up" has used.`);
  const unused = {
    database: folder.identity.database === 'pglite' ? 'The data is in PGlite, inside the folder.' : undefined,
    broker: folder.identity.transport === 'database' ? THROUGH_DATABASE : undefined,
  };
  return { settingsOf: (service) => folder.settingsOf(service), unused };
}
