import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from '../api.js';
import { Child, run, type Ran } from '../child.js';
import { freePort, removeFolder, scratchFolder } from '../scratch.js';
import { createScratchDatabase, queryOnce, type ScratchDatabase } from '../servers/databases.js';
import { TEST_POSTGRES } from '../servers/stack.js';
import { until } from '../until.js';
import { environmentWith, OUTLAY_BIN, runOutlay, type Settings } from './command.js';
import { Outlay } from './outlay.js';
import { Replica } from './replica.js';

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
  private copy: Child | undefined;

  private constructor(
    readonly initialised: Initialised,
    private readonly paypal: Replica,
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

  static async install(
    simulatorSettings: Settings = {},
    postgresUrl = TEST_POSTGRES ?? '',
  ): Promise<ServeAll> {
    const [folder, database] = [scratchFolder('all'), await createScratchDatabase(postgresUrl)];
    const names = ['--role-prefix', `${database.name}_`, '--database', `${database.name}_own`];
    const { stdout } = await runOutlay(['init', '--deployment', 'test', '--out', folder, ...names, '--json']);
    const url = `http://127.0.0.1:${await freePort()}`;
    const port = String(await freePort());
    const settings = {
      OUTLAY_PORT: port,
      OUTLAY_SIMULATOR_WEBHOOK_URL: `${url}/webhooks/paypal`,
      ...simulatorSettings,
    };
    const paypal = new Replica('paypal-simulator', `http://127.0.0.1:${port}`, environmentWith(settings), [
      OUTLAY_BIN,
    ]);
    await paypal.start();
    return new ServeAll(JSON.parse(stdout) as Initialised, paypal, url, folder, database);
  }

  writeSecret(service: string, name: string, text: string): void {
    writeFileSync(join(this.folder, service, name), text);
  }

  async start(probe = '/readyz'): Promise<void> {
    this.child = this.processAt(this.access.url, this.settings, probe);
    await this.child.start();
  }

  /** A second process with the same settings, on a copy of the database at that port. Gives its address. */
  async startCopy(databasePort: number): Promise<string> {
    const [database, port] = [new URL(this.scratch.url), String(await freePort())];
    database.port = String(databasePort);
    const url = `http://127.0.0.1:${port}`;
    this.copy = this.processAt(
      url,
      { ...this.settings, OUTLAY_DATABASE_URL: database.href, OUTLAY_PORT: port },
      '/readyz',
    );
    await this.copy.start();
    return url;
  }

  /** Afterwards the database is put back to before `work`, as from a disk snapshot: its tables are the same, so nothing in it shows that. */
  async forgetting<Result>(work: () => Promise<Result>): Promise<Result> {
    const { name } = this.scratch;
    const server = new URL('/postgres', this.scratch.url).href;
    await this.kill();
    await until(() => queryOnce(server, `CREATE DATABASE ${name}_old TEMPLATE ${name}`));
    await this.start();
    const result = await work();
    await this.kill();
    await queryOnce(server, `DROP DATABASE ${name} WITH (FORCE)`);
    await queryOnce(server, `ALTER DATABASE ${name}_old RENAME TO ${name}`);
    await this.start();
    return result;
  }

  private processAt(url: string, settings: Settings, probe: string): Child {
    const [program = '', ...args] = [...this.prefix, process.execPath, OUTLAY_BIN, 'serve', 'all'];
    const isReady = async (): Promise<boolean> => (await new Api(url).get(probe)).status === 200;
    return new Child(program, args, { env: environmentWith(settings) }, isReady);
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
    await Promise.all([this.child?.kill(), this.copy?.kill(), this.paypal.kill()]);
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
