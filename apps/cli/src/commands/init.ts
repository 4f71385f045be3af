import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { UsageError } from '../failure.js';
import { writePrivateFile } from '../files.js';
import { SERVICE_NAMES } from '../services.js';
import { asSqlName, rolePrefixOption } from '../sql-names.js';
import { report, type JsonOption } from '../terminal.js';

interface InitOptions extends JsonOption {
  readonly deployment: string;
  readonly out: string;
  readonly rolePrefix: string;
  readonly database: string;
  readonly kafkaPrefix: string;
  readonly kafkaPrincipal: string;
}

function asPrincipalPattern(pattern: string): string {
  if (!/^\w+:[^']*\{service\}[^']*$/.test(pattern))
    throw new InvalidArgumentError(
      'Give a principal with {service} in it, such as User:CN=outlay-{service}.',
    );
  return pattern;
}

export function addInit(program: Command): void {
  program
    .command('init')
    .description("generate a deployment's keys, and print the SQL for its roles and its Kafka ACLs")
    .requiredOption('--deployment <name>', 'the name that mandates and events are bound to')
    .option('--out <dir>', 'where the keys go; keys that are there already are kept', 'outlay-secrets')
    .addOption(rolePrefixOption())
    .option('--database <name>', 'the database that the SQL creates', asSqlName, 'outlay')
    .option('--kafka-prefix <prefix>', 'begins the names of topics and consumer groups', 'outlay.')
    .option(
      '--kafka-principal <pattern>',
      'how the broker names a service in ACLs',
      asPrincipalPattern,
      'User:outlay-{service}',
    )
    .option('--json', 'print JSON')
    .action(init);
}

async function init(options: InitOptions): Promise<void> {
  const { CommonSettings, KafkaSettings, readSettings } = await import('#service');
  const { SecretsFolder } = await import('../secrets.js');
  const { aclCommand, createOwnerSql, createRoleSql, kafkaAcls } = await import('../grants.js');
  const { deployment } = readSettings(CommonSettings, { OUTLAY_DEPLOYMENT: options.deployment }, [
    'deployment',
  ]);
  const { prefix } = readSettings(KafkaSettings, { OUTLAY_KAFKA_PREFIX: options.kafkaPrefix }, ['prefix']);
  const secrets = new SecretsFolder(options.out);
  if (!existsSync(secrets.trustedKeysFile)) {
    if (existsSync(secrets.fileOf('gateway', 'signing-key')))
      throw new UsageError(`${options.out} holds part of a set of keys. Choose another --out.`);
    secrets.generate();
  }
  const settings = {
    OUTLAY_DEPLOYMENT: deployment,
    OUTLAY_KAFKA_PREFIX: prefix,
  };
  const settingLines = Object.entries(settings).map(([name, value]) => `${name}=${value}`);
  const settingsFile = join(options.out, 'settings.env');
  if (!existsSync(settingsFile)) writePrivateFile(settingsFile, `${settingLines.join('\n')}\n`);
  const sql = SERVICE_NAMES.map((service) => createRoleSql(options.rolePrefix, service, secrets)).join('\n');
  const ownerSql = createOwnerSql(options.rolePrefix, options.database, secrets);
  const acls = await kafkaAcls(prefix, options.kafkaPrincipal);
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
      ownerSql,
      acls,
    },
    `Keys are in ${options.out}, a folder for each service. The first admin key is in ${secrets.adminKeyFile}.`,
    `Give auditors the ledger's public key: ${ledgerKey}`,
    '',
    `Start the services with these settings (${settingsFile}):`,
    ...settingLines,
    '',
    'Run this as a Postgres admin who may create roles and databases, and then "outlay migrate" as the owner:',
    ...sql.split('\n'),
    ...ownerSql,
    '',
    'Unless you run one process, give each service a Kafka user with its kafka-password, and these ACLs. Under them only mandate-policy can write approvals:',
    ...acls.map(aclCommand),
  );
}
