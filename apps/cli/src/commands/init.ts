import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { UsageError } from '../failure.js';
import { writePrivateFile } from '../files.js';
import { SERVICE_NAMES } from '../services.js';
import { report, type JsonOption } from '../terminal.js';

interface InitOptions extends JsonOption {
  readonly deployment: string;
  readonly out: string;
  readonly rolePrefix: string;
  readonly kafkaPrefix: string;
}

export const rolePrefixOption = (): Option =>
  new Option('--role-prefix <prefix>', "begins the names of the services' database roles")
    .default('outlay_')
    .argParser((prefix) => {
      if (!/^[a-z][a-z0-9_]{0,39}$/.test(prefix))
        throw new InvalidArgumentError('Use lower-case letters, digits and underscores.');
      return prefix;
    });

export function addInit(program: Command): void {
  program
    .command('init')
    .description("generate a deployment's keys, and print the SQL for its roles and its Kafka ACLs")
    .requiredOption('--deployment <name>', 'the name that mandates and events are bound to')
    .option('--out <dir>', 'where the keys go; keys that are there already are kept', 'outlay-secrets')
    .addOption(rolePrefixOption())
    .option('--kafka-prefix <prefix>', 'begins the names of topics and consumer groups', 'outlay.')
    .option('--json', 'print JSON')
    .action(init);
}

async function init(options: InitOptions): Promise<void> {
  const { DEPLOYMENT_SETTING, KAFKA_SETTINGS, readSettings } = await import('#service');
  const { SecretsFolder } = await import('../secrets.js');
  const { aclCommand, createRoleSql, kafkaAcls } = await import('../grants.js');
  const { deployment, prefix } = readSettings(
    { deployment: DEPLOYMENT_SETTING, prefix: KAFKA_SETTINGS.prefix },
    { OUTLAY_DEPLOYMENT: options.deployment, OUTLAY_KAFKA_PREFIX: options.kafkaPrefix },
  );
  const secrets = new SecretsFolder(options.out);
  if (!existsSync(secrets.trustedKeysFile)) {
    if (existsSync(secrets.fileOf('gateway', 'signing-key')))
      throw new UsageError(`${options.out} holds part of a set of keys. Choose another --out.`);
    secrets.generate();
  }
  const settings = {
    OUTLAY_DEPLOYMENT: deployment,
    OUTLAY_KAFKA_PREFIX: prefix,
    OUTLAY_WITHDRAWALS: 'review',
  };
  const settingLines = Object.entries(settings).map(([name, value]) => `${name}=${value}`);
  const settingsFile = join(options.out, 'settings.env');
  if (!existsSync(settingsFile)) writePrivateFile(settingsFile, `${settingLines.join('\n')}\n`);
  const sql = SERVICE_NAMES.map((service) => createRoleSql(options.rolePrefix, service, secrets)).join('\n');
  const acls = await kafkaAcls(prefix);
  const ledgerKey = secrets.ledgerKey(`outlay/${deployment}`);
  report(
    options,
    {
      deployment,
      folder: options.out,
      adminKeyFile: secrets.adminKeyFile,
      ledgerKey,
      settings,
      settingsFile,
      sql,
      acls,
    },
    `Keys are in ${options.out}, a folder for each service. The first admin key is in ${secrets.adminKeyFile}.`,
    `Give auditors the ledger's public key: ${ledgerKey}`,
    '',
    `Start the services with these settings (${settingsFile}). The last makes each withdrawal a finding:`,
    ...settingLines,
    '',
    'Run this as a Postgres admin, and then "outlay migrate" as the owner of the database:',
    ...sql.split('\n'),
    '',
    'Give each service a Kafka user with its kafka-password, and these ACLs. Under them only mandate-policy can write approvals:',
    ...acls.map(aclCommand),
  );
}
