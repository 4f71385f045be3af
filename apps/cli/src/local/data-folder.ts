import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ServiceName } from '#contracts';
import { PayPalServiceSettings } from '#paypal-client';
import { simulatorOptionsFromEnv, type SimulatorOptions } from '#paypal-simulator';
import { readSettings, type Environment } from '#service';
import type { DemoAgent } from '../demo/stage.js';
import { UsageError } from '../failure.js';
import { writePrivateFile } from '../files.js';
import { SecretsFolder } from '../secrets.js';
import { isSet, payPalCredentialsOf } from '../single-process/settings.js';

/** What must not change once a folder holds data. */
interface Identity {
  readonly deployment: string;
  readonly paypalEnvironment: string;
  readonly database: 'pglite' | 'postgres';
  readonly transport: 'database' | 'kafka';
}

interface Remembered extends Identity {
  readonly simulatorPort: number;
  /** Set once the demo has been played. */
  readonly demoAgent?: DemoAgent;
}

const SETTING_OF: Readonly<Record<keyof Identity, string>> = {
  deployment: 'OUTLAY_DEPLOYMENT',
  paypalEnvironment: 'OUTLAY_PAYPAL_ENVIRONMENT',
  database: 'OUTLAY_DATABASE_URL',
  transport: 'OUTLAY_KAFKA_BROKERS',
};

const withDefaults = (environment: Environment, defaults: Environment): Environment => ({
  ...environment,
  ...Object.fromEntries(Object.entries(defaults).filter(([name]) => !isSet(environment, name))),
});

function identityIn(environment: Environment): Identity {
  const defaults = { OUTLAY_DEPLOYMENT: 'local', OUTLAY_PAYPAL_ENVIRONMENT: 'simulator' };
  const { deployment, paypalEnvironment } = readSettings(
    PayPalServiceSettings,
    withDefaults(environment, defaults),
    ['deployment', 'paypalEnvironment'],
  );
  return {
    deployment,
    paypalEnvironment,
    database: isSet(environment, SETTING_OF.database) ? 'postgres' : 'pglite',
    transport: isSet(environment, SETTING_OF.transport) ? 'kafka' : 'database',
  };
}

/** The folder of `outlay up`: its keys, and the settings that they make for each service. */
export class DataFolder {
  readonly path: string;
  readonly identity: Identity;
  readonly secrets: SecretsFolder;
  private readonly memoryFile: string;

  constructor(
    path: string,
    readonly environment: Environment,
  ) {
    this.path = resolve(path);
    this.identity = identityIn(environment);
    this.secrets = new SecretsFolder(join(this.path, 'secrets'));
    this.memoryFile = join(this.path, 'folder.json');
    if (this.identity.paypalEnvironment === 'live' && this.identity.database === 'pglite') {
      throw new UsageError(
        'Live PayPal is refused on PGlite, which can lose data in a power cut. Set OUTLAY_DATABASE_URL.',
      );
    }
    for (const [key, setting] of Object.entries(SETTING_OF) as [keyof Identity, string][]) {
      const made = this.remembered[key];
      if (made !== this.identity[key]) {
        throw new UsageError(
          `${path} was made for "${made}", but ${setting} now means "${this.identity[key]}". Set it as before, or use another --data.`,
        );
      }
    }
  }

  get exists(): boolean {
    return existsSync(this.memoryFile);
  }

  get remembered(): Remembered {
    return this.exists
      ? (JSON.parse(readFileSync(this.memoryFile, 'utf8')) as Remembered)
      : { ...this.identity, simulatorPort: 0 };
  }

  remember(changes: Partial<Remembered>): void {
    writePrivateFile(this.memoryFile, JSON.stringify({ ...this.remembered, ...changes }, null, 2));
  }

  create(): void {
    mkdirSync(this.path, { recursive: true, mode: 0o700 });
  }

  /** Call it while holding the folder's lock. */
  ensureKeys(): void {
    if (!existsSync(this.secrets.trustedKeysFile)) this.secrets.generate();
  }

  get ledgerKey(): string {
    return this.secrets.ledgerKey(
      this.environment.OUTLAY_LEDGER_ORIGIN || `outlay/${this.identity.deployment}`,
    );
  }

  get simulatorOptions(): SimulatorOptions {
    const options = simulatorOptionsFromEnv({
      ...this.environment,
      OUTLAY_HOST: '127.0.0.1',
      OUTLAY_PORT: undefined,
    });
    return { ...options, port: this.remembered.simulatorPort, dataDir: join(this.path, 'simulator') };
  }

  /** The user's own `OUTLAY_*` settings, over the folder's. */
  settingsOf(service: ServiceName): Environment {
    const { secrets, environment } = this;
    const defaults: Record<string, string | undefined> = {
      OUTLAY_DEPLOYMENT: this.identity.deployment,
      OUTLAY_PAYPAL_ENVIRONMENT: this.identity.paypalEnvironment,
      OUTLAY_LOG_LEVEL: 'warn',
      OUTLAY_LEDGER_ANCHOR: join(this.path, 'anchor'),
      OUTLAY_TRUSTED_KEYS: secrets.read(secrets.trustedKeysFile),
      OUTLAY_ISSUER_KEY: secrets.read(secrets.fileOf('mandate-policy', 'issuer-key')),
      OUTLAY_ADMIN_KEY_HASH: secrets.read(secrets.fileOf('gateway', 'admin-key-hash')),
    };
    return {
      ...withDefaults(environment, defaults),
      ...this.payPalSettingsOf(service),
      OUTLAY_HOST: '127.0.0.1',
      OUTLAY_SIGNING_KEY: undefined,
      OUTLAY_SIGNING_KEY_FILE: secrets.fileOf(service, 'signing-key'),
    };
  }

  private payPalSettingsOf(service: ServiceName): Environment {
    if (this.identity.paypalEnvironment !== 'simulator')
      return payPalCredentialsOf(service, this.environment);
    const { clients, webhookId, port } = this.simulatorOptions;
    const client = clients.find(({ canSpend }) => canSpend === (service === 'payment-executor'));
    return {
      ...payPalCredentialsOf(service, {}),
      OUTLAY_PAYPAL_URL: `http://127.0.0.1:${port}`,
      OUTLAY_PAYPAL_CLIENT_ID: client?.id,
      OUTLAY_PAYPAL_CLIENT_SECRET: client?.secret,
      OUTLAY_PAYPAL_WEBHOOK_ID: webhookId,
    };
  }
}
