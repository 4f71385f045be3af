import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICES, type ServiceName } from '#contracts/topics';
import type { AnswerCheck } from '../api.js';
import type { Ran } from '../child.js';
import { freePort, removeFolder, scratchFolder } from '../scratch.js';
import { createScratchDatabase, queryOnce, type ScratchDatabase } from '../servers/databases.js';
import { TEST_KAFKA, TEST_POSTGRES } from '../servers/stack.js';
import { TODAY, type Release } from '../upgrade/release.js';
import { environmentWith, runInProcess, runOutlay, type Settings } from './command.js';
import { answerCheckOf, Outlay, type Access } from './outlay.js';
import { InProcessReplica, Replica, type Part } from './replica.js';

export interface SeparateOptions {
  readonly settings?: Settings | undefined;
  readonly settingsOf?: Partial<Record<Part, Settings>>;
  /** The gateway spreads its calls over a service's replicas. */
  readonly replicas?: Partial<Record<ServiceName, number>>;
  /** If given, only these have processes of their own. The others, and commands, run in the test's process. */
  readonly processes?: readonly Part[];
  readonly postgresUrl?: string;
  readonly brokers?: string;
  /** Where the services reach Postgres, if that is a proxy. */
  readonly databaseHost?: string;
  /** The release that installs and starts it. `migrate` and `Replica.restartAs` then move it to another. */
  readonly release?: Release;
  /** Another build of the command, and arguments for Node itself. */
  readonly command?: (part: Part) => readonly string[];
}

type Runner = (args: readonly string[], settings: Settings) => Promise<Ran>;

const PARTS: readonly Part[] = ['paypal-simulator', ...SERVICES];
const settingName = (part: Part): string => part.toUpperCase().replaceAll('-', '_');

/** The services as separate processes, each with its own key and database role, as `outlay init` lays them out. */
export class SeparateOutlay extends Outlay {
  private constructor(
    readonly replicas: readonly Replica[],
    private readonly runner: Runner,
    ...rest: [access: Access, check: AnswerCheck | undefined, folder: string, database: ScratchDatabase]
  ) {
    super(...rest);
  }

  static async start(options: SeparateOptions = {}): Promise<SeparateOutlay> {
    const folder = scratchFolder('separate');
    const database = await createScratchDatabase(options.postgresUrl ?? TEST_POSTGRES ?? '');
    const replicas: Replica[] = [];
    const runner: Runner = options.processes ? runInProcess : runOutlay;
    try {
      const keys = await initialise(folder, database, options.release ? runnerOf(options.release) : runner);
      replicas.push(...(await layOut(folder, database, options)));
      await Promise.all(replicas.map((replica) => replica.start()));
      const urlOf = (part: Part): string => replicas.find((replica) => replica.part === part)?.url ?? '';
      const access = { ...keys, url: urlOf('gateway'), simulatorUrl: urlOf('paypal-simulator') };
      const check = options.release ? undefined : await answerCheckOf(access.url);
      return new SeparateOutlay(replicas, runner, access, check, folder, database);
    } catch (error) {
      await Promise.all(replicas.map((replica) => replica.end()));
      await database.drop();
      removeFolder(folder);
      throw error;
    }
  }

  replicasOf(part: Part): Replica[] {
    return this.replicas.filter((replica) => replica.part === part);
  }

  replica(part: Part, index = 0): Replica {
    const found = this.replicasOf(part)[index];
    if (!found) throw new RangeError(`${part} has no replica ${index}`);
    return found;
  }

  /** The broker's name for a topic, or for a service's consumer group. */
  kafkaName(topicOrService: string): string {
    return `${this.replica('gateway').settings.OUTLAY_KAFKA_PREFIX}${topicOrService}`;
  }

  /** Runs a command with one service's settings, as an operator would inside its pod. */
  runAs(service: ServiceName, ...args: string[]): Promise<Ran> {
    return this.command(args, this.replica(service).settings);
  }

  /** What the chart's job does before the pods are rolled. Gives the migrations applied, by service. */
  migrate(release: Release = TODAY): Promise<Record<ServiceName, string[]>> {
    return migrate(this.database as ScratchDatabase, runnerOf(release));
  }

  async crashAndRestart(): Promise<void> {
    await Promise.all(this.replicas.map((replica) => replica.kill()));
    await Promise.all(this.replicas.map((replica) => replica.start()));
  }

  logs(): string {
    return this.replicas.map((replica) => replica.output).join('');
  }

  async stop(): Promise<void> {
    await Promise.all(this.replicas.map((replica) => replica.end()));
    await this.database?.drop();
    removeFolder(this.folder);
  }

  protected override command(args: readonly string[], settings: Settings): Promise<Ran> {
    return this.runner(args, settings);
  }
}

const rolePrefixOf = (database: ScratchDatabase): string[] => ['--role-prefix', `${database.name}_`];

async function printedBy(runner: Runner, args: readonly string[], settings: Settings = {}): Promise<string> {
  const { status, stdout, stderr } = await runner(args, settings);
  if (status !== 0) throw new Error(`outlay ${args.join(' ')} ended with ${status}:\n${stderr}`);
  return stdout;
}

const runnerOf = (release: Release): Runner => release.run.bind(release);

async function migrate(database: ScratchDatabase, runner: Runner): Promise<Record<ServiceName, string[]>> {
  const printed = await printedBy(runner, ['migrate', ...rolePrefixOf(database), '--json'], {
    OUTLAY_DATABASE_URL: database.url,
  });
  return (JSON.parse(printed) as { applied: Record<ServiceName, string[]> }).applied;
}

async function initialise(
  folder: string,
  database: ScratchDatabase,
  runner: Runner,
): Promise<{ adminKey: string; ledgerKey: string }> {
  const printed = await printedBy(runner, [
    'init',
    '--deployment',
    'test',
    '--out',
    join(folder, 'secrets'),
    ...rolePrefixOf(database),
    '--json',
  ]);
  const { sql, ledgerKey } = JSON.parse(printed) as { sql: string; ledgerKey: string };
  await queryOnce(database.url, sql);
  await migrate(database, runner);
  return { ledgerKey, adminKey: readFileSync(join(folder, 'secrets', 'admin-key'), 'utf8').trim() };
}

async function layOut(
  folder: string,
  database: ScratchDatabase,
  options: SeparateOptions,
): Promise<Replica[]> {
  const places: { part: Part; port: number; metricsPort: number }[] = [];
  for (const part of PARTS) {
    const count = part === 'paypal-simulator' ? 1 : (options.replicas?.[part] ?? 1);
    for (let index = 0; index < count; index++)
      places.push({ part, port: await freePort(), metricsPort: await freePort() });
  }
  const urlsOf = (part: Part): string[] =>
    places.filter((place) => place.part === part).map(({ port }) => `http://127.0.0.1:${port}`);
  const databaseUrl = new URL(database.url);
  databaseUrl.host = options.databaseHost ?? databaseUrl.host;
  const shared: Settings = {
    OUTLAY_DEPLOYMENT: 'test',
    OUTLAY_TRUSTED_KEYS_FILE: join(folder, 'secrets', 'public', 'trusted-keys.json'),
    OUTLAY_MIGRATE_ON_START: 'false',
    OUTLAY_KAFKA_BROKERS: options.brokers ?? TEST_KAFKA,
    OUTLAY_KAFKA_PREFIX: `${database.name}.`,
    OUTLAY_KAFKA_PARTITIONS: '2',
    OUTLAY_KAFKA_SESSION_TIMEOUT_MS: '6000',
    OUTLAY_PAYPAL_ENVIRONMENT: 'simulator',
    OUTLAY_PAYPAL_URL: urlsOf('paypal-simulator')[0],
    ...Object.fromEntries(
      SERVICES.map((service) => [`OUTLAY_${settingName(service)}_URL`, urlsOf(service).join(',')]),
    ),
  };
  return places.map(({ part, port, metricsPort }) => {
    const settings = {
      ...shared,
      ...ownSettings(
        part,
        folder,
        { ...database, url: databaseUrl.href },
        `${urlsOf('gateway')[0]}/webhooks/paypal`,
      ),
      OUTLAY_PORT: String(port),
      OUTLAY_METRICS_PORT: String(metricsPort),
      ...options.settings,
      ...options.settingsOf?.[part],
    };
    const Kind = options.processes?.includes(part) === false ? InProcessReplica : Replica;
    return new Kind(
      part,
      `http://127.0.0.1:${port}`,
      environmentWith(settings),
      options.command?.(part) ?? [(options.release ?? TODAY).bin],
    );
  });
}

function ownSettings(part: Part, folder: string, database: ScratchDatabase, webhookUrl: string): Settings {
  if (part === 'paypal-simulator')
    return { OUTLAY_SIMULATOR_DATA_DIR: join(folder, 'simulator'), OUTLAY_SIMULATOR_WEBHOOK_URL: webhookUrl };
  const secret = (name: string): string => join(folder, 'secrets', part, name);
  const url = new URL(database.url);
  url.username = `${database.name}_${part.replaceAll('-', '_')}`;
  url.password = readFileSync(secret('database-password'), 'utf8').trim();
  const particular: Record<ServiceName, Settings> = {
    gateway: { OUTLAY_ADMIN_KEY_HASH_FILE: secret('admin-key-hash') },
    'mandate-policy': { OUTLAY_ISSUER_KEY_FILE: secret('issuer-key') },
    'payment-executor': simulatorClient('spender'),
    ledger: { OUTLAY_LEDGER_ANCHOR: join(folder, 'anchor') },
    reconciliation: { ...simulatorClient('reader'), OUTLAY_PAYPAL_WEBHOOK_ID: 'SIMULATORWEBHOOK1' },
  };
  return {
    OUTLAY_DATABASE_URL: url.href,
    OUTLAY_SIGNING_KEY_FILE: secret('signing-key'),
    ...particular[part],
  };
}

function simulatorClient(kind: 'spender' | 'reader'): Settings {
  return {
    OUTLAY_PAYPAL_CLIENT_ID: `simulator-${kind}`,
    OUTLAY_PAYPAL_CLIENT_SECRET: `simulator-${kind}-secret`,
  };
}
