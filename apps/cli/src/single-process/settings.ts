import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ServiceName } from '#contracts';
import { DatabaseSettings } from '#service';
import { Matches, OptionalSetting, readSettings, Setting, SettingsError, type Environment } from '#settings';
import { roleOf } from '../grants.js';

import { SecretsFolder } from '../secrets.js';
import { SQL_NAME } from '../sql-names.js';

export class ServeAllSettings {
  @OptionalSetting(
    'OUTLAY_SECRETS_DIR',
    "The folder from `outlay init`, which this needs. A file in a service's folder is a setting of that service alone",
  )
  readonly secrets?: string;

  @Setting(
    'OUTLAY_DATABASE_ROLE_PREFIX',
    "Begins the names of the services' roles, which log in where the database's URL names no user",
  )
  @Matches(SQL_NAME, { message: 'must be lower-case letters, digits and underscores' })
  readonly rolePrefix: string = 'outlay_';
}

export const isSet = (environment: Environment, name: string): boolean =>
  Boolean(environment[name] || environment[`${name}_FILE`]);

const given = (name: string, value: string): Environment => ({ [name]: value, [`${name}_FILE`]: undefined });
const inFile = (name: string, file: string): Environment => ({ [name]: undefined, [`${name}_FILE`]: file });

/** Even in one process, only the executor is given the spending app's credentials. */
export function payPalCredentialsOf(service: ServiceName, environment: Environment): Environment {
  return Object.fromEntries(
    ['CLIENT_ID', 'CLIENT_ID_FILE', 'CLIENT_SECRET', 'CLIENT_SECRET_FILE'].map((name) => [
      `OUTLAY_PAYPAL_${name}`,
      environment[`OUTLAY_PAYPAL_${service === 'payment-executor' ? '' : 'READER_'}${name}`],
    ]),
  );
}

/** What each service of `outlay serve all` is given: the process's settings, and over them the files in its own folder. */
export class SingleProcessSettings {
  private readonly secrets: SecretsFolder;
  readonly rolePrefix: string;

  constructor(readonly environment: Environment) {
    const { secrets, rolePrefix } = readSettings(ServeAllSettings, environment);
    if (secrets === undefined)
      throw new SettingsError(['OUTLAY_SECRETS_DIR is not set (the folder that "outlay init" wrote)']);
    this.secrets = new SecretsFolder(secrets);
    this.rolePrefix = rolePrefix;
  }

  settingsOf(service: ServiceName): Environment {
    const { environment, secrets } = this;
    const own = {
      ...environment,
      ...(isSet(environment, 'OUTLAY_TRUSTED_KEYS')
        ? {}
        : inFile('OUTLAY_TRUSTED_KEYS', secrets.trustedKeysFile)),
      ...payPalCredentialsOf(service, environment),
      ...this.filesOf(service),
    };
    return { ...own, ...this.databaseLoginOf(service), ...this.kafkaLoginOf(service, own) };
  }

  ownerSettings(): Environment {
    return { ...this.environment, ...this.databaseLoginOf('owner') };
  }

  /** `paypal-client-id` is `OUTLAY_PAYPAL_CLIENT_ID`. The two passwords count only with the user that they belong to. */
  private filesOf(service: ServiceName): Environment {
    const folder = join(this.secrets.path, service);
    if (!existsSync(folder))
      throw new SettingsError([
        `OUTLAY_SECRETS_DIR has no folder ${service}. Name the folder that "outlay init" wrote`,
      ]);
    return readdirSync(folder)
      .filter(
        (file) => /^[a-z][a-z-]*$/.test(file) && !['database-password', 'kafka-password'].includes(file),
      )
      .map((file) => inFile(`OUTLAY_${file.toUpperCase().replaceAll('-', '_')}`, join(folder, file)))
      .reduce((all, each) => ({ ...all, ...each }), {});
  }

  private databaseLoginOf(holder: ServiceName | 'owner'): Environment {
    const url = new URL(readSettings(DatabaseSettings, this.environment, ['url']).url);
    if (url.username) return {};
    url.username = roleOf(this.rolePrefix, holder);
    return {
      ...given('OUTLAY_DATABASE_URL', url.href),
      // A service's role can change no schema.
      ...given('OUTLAY_MIGRATE_ON_START', 'false'),
      ...inFile('OUTLAY_DATABASE_PASSWORD', this.secrets.fileOf(holder, 'database-password')),
    };
  }

  private kafkaLoginOf(service: ServiceName, own: Environment): Environment {
    if (!isSet(own, 'OUTLAY_KAFKA_SASL_MECHANISM') || isSet(own, 'OUTLAY_KAFKA_OAUTH_TOKEN')) return {};
    return {
      ...(isSet(own, 'OUTLAY_KAFKA_USERNAME') ? {} : given('OUTLAY_KAFKA_USERNAME', `outlay-${service}`)),
      ...(isSet(own, 'OUTLAY_KAFKA_PASSWORD')
        ? {}
        : inFile('OUTLAY_KAFKA_PASSWORD', this.secrets.fileOf(service, 'kafka-password'))),
    };
  }
}

/** For commands that are run beside either a single process or one service. */
export const singleProcessIn = (environment: Environment): SingleProcessSettings | undefined =>
  isSet(environment, 'OUTLAY_SECRETS_DIR') ? new SingleProcessSettings(environment) : undefined;
