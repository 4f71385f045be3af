import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { simulatorOptionsFromEnv, startSimulator, type RunningSimulator } from '#paypal-simulator';
import {
  Api,
  Child,
  createScratchDatabase,
  environmentWith,
  freePort,
  Outlay,
  OUTLAY_BIN,
  removeFolder,
  run,
  runOutlay,
  scratchFolder,
  TEST_POSTGRES,
  type Ran,
  type Settings,
  type ScratchDatabase,
} from '#testing';

export interface Check {
  readonly check: string;
  readonly status: string;
  readonly detail: string;
  readonly mend?: string;
}

/** What `outlay init --json` prints. */
export interface Initialised {
  readonly sql: string;
  readonly ownerSql: string[];
  readonly ledgerKey: string;
}

/** `outlay serve all` with the simulator, set up as the manual says. Change `settings` and the secrets before `start`. */
export class ServeAll extends Outlay {
  readonly settings: Settings;
  /** Goes before each command, to run it somewhere else. */
  prefix: string[] = [];
  private child: Child | undefined;

  private constructor(
    readonly initialised: Initialised,
    private readonly paypal: RunningSimulator,
    url: string,
    folder: string,
    readonly scratch: ScratchDatabase,
  ) {
    const adminKey = readFileSync(join(folder, 'admin-key'), 'utf8').trim();
    super(
      { url, adminKey, ledgerKey: initialised.ledgerKey, simulatorUrl: paypal.url },
      undefined,
      folder,
      scratch,
    );
    this.settings = {
      OUTLAY_DEPLOYMENT: 'test',
      OUTLAY_SECRETS_DIR: folder,
      OUTLAY_PORT: new URL(url).port,
      OUTLAY_DATABASE_URL: scratch.url,
      OUTLAY_DATABASE_ROLE_PREFIX: `${scratch.name}_`,
      OUTLAY_PAYPAL_ENVIRONMENT: 'simulator',
      OUTLAY_PAYPAL_URL: paypal.url,
      OUTLAY_PAYPAL_WEBHOOK_ID: 'SIMULATORWEBHOOK1',
    };
    for (const [service, client] of Object.entries({
      'payment-executor': 'spender',
      reconciliation: 'reader',
    })) {
      this.writeSecret(service, 'paypal-client-id', `simulator-${client}`);
      this.writeSecret(service, 'paypal-client-secret', `simulator-${client}-secret`);
    }
  }

  static async install(simulatorSettings: Settings = {}, postgresUrl = TEST_POSTGRES ?? ''): Promise<ServeAll> {
    const [folder, database] = [scratchFolder('all'), await createScratchDatabase(postgresUrl)];
    const names = ['--role-prefix', `${database.name}_`, '--database', `${database.name}_own`];
    const { stdout } = await runOutlay(['init', '--deployment', 'test', '--out', folder, ...names, '--json']);
    const url = `http://127.0.0.1:${await freePort()}`;
    const paypal = await startSimulator(
      simulatorOptionsFromEnv({
        OUTLAY_PORT: '0',
        OUTLAY_SIMULATOR_WEBHOOK_URL: `${url}/webhooks/paypal`,
        ...simulatorSettings,
      }),
    );
    return new ServeAll(JSON.parse(stdout) as Initialised, paypal, url, folder, database);
  }

  writeSecret(service: string, name: string, text: string): void {
    writeFileSync(join(this.folder, service, name), text);
  }

  async start(probe = '/readyz'): Promise<void> {
    const [program = '', ...args] = [...this.prefix, process.execPath, OUTLAY_BIN, 'serve', 'all'];
    const isReady = async (): Promise<boolean> => (await new Api(this.access.url).get(probe)).status === 200;
    this.child = new Child(program, args, { env: environmentWith(this.settings) }, isReady);
    await this.child.start();
  }

  /** Runs a command with the process's settings, as an operator would beside it. */
  beside(command: readonly string[], changes: Settings = {}): Promise<Ran> {
    const [program = '', ...args] = [...this.prefix, process.execPath, OUTLAY_BIN, ...command];
    return run(program, args, { env: environmentWith({ ...this.settings, ...changes }) });
  }

  async doctor(args: readonly string[], changes: Settings = {}): Promise<Check[]> {
    return (
      JSON.parse((await this.beside(['doctor', '--json', ...args], changes)).stdout) as { checks: Check[] }
    ).checks;
  }

  async kill(): Promise<void> {
    await this.child?.kill();
  }

  async crashAndRestart(): Promise<void> {
    await this.kill();
    await this.start();
  }

  logs(): string {
    return this.child?.output ?? '';
  }

  async stop(): Promise<void> {
    await this.child?.kill();
    await this.paypal.close();
    await this.sql(`DROP DATABASE IF EXISTS ${this.scratch.name}_own WITH (FORCE)`);
    await this.scratch.drop();
    removeFolder(this.folder);
  }
}

/** The checks that did not pass, as `status check: detail`. */
export const objectionsIn = (checks: readonly Check[]): string[] =>
  checks
    .filter(({ status }) => status === 'warning' || status === 'failed')
    .map(({ status, check, detail }) => `${status} ${check}: ${detail}`);
