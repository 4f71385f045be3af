import { join } from 'node:path';
import { environmentWith, type Settings } from '../outlay/command.js';
import type { Access } from '../outlay/outlay.js';
import { freePort, removeFolder, scratchFolder } from '../scratch.js';
import { settingClock } from '../servers/database-clock.js';
import { queryOnce, type ScratchDatabase } from '../servers/databases.js';
import { currentHost, type Host } from './host.js';
import { Template } from './template.js';

let template: Promise<Template> | undefined;
let shared: Promise<Deployment> | undefined;

process.once('beforeExit', () => void stopShared().then(async () => (await template)?.drop()));

/** What `outlay up` runs, in the worker's thread: on a copy of the template, or without Postgres on PGlite. */
export class Deployment {
  readonly folder: string = scratchFolder('up');
  readonly host: Host = currentHost();
  access!: Access;
  output = '';
  private server = '';
  private aheadMs = 0;

  private constructor(
    readonly database: ScratchDatabase | undefined,
    private readonly port: number,
    private readonly settings: Settings,
  ) {}

  static async create(postgresUrl: string | undefined, settings: Settings): Promise<Deployment> {
    const database = postgresUrl
      ? await (await (template ??= Template.create(postgresUrl))).copy()
      : undefined;
    const deployment = new Deployment(database, await freePort(), settings);
    await deployment.start().catch(async (error: Error) => {
      await deployment.remove();
      throw error;
    });
    return deployment;
  }

  static async shared(postgresUrl: string | undefined): Promise<Deployment> {
    const usable = await shared?.then(
      ({ host }) => host.isAlive,
      () => false,
    );
    if (!usable) await stopShared();
    return (shared ??= Deployment.create(postgresUrl, {}));
  }

  async start(): Promise<void> {
    this.server = this.host.newServer((printed) => (this.output += printed));
    const settings = environmentWith({ OUTLAY_DATABASE_URL: this.database?.url, ...this.settings });
    this.access = await this.host.call('up', this.server, join(this.folder, 'data'), this.port, settings);
  }

  stop(): Promise<void> {
    return this.host.stop(this.server);
  }

  /** The thread has one `Date`, so the shared deployment is stopped first, and is started anew when it is next wanted. */
  async advanceClock(ms: number): Promise<void> {
    if (!this.database) throw new Error("PGlite's clock cannot be set");
    await stopShared();
    this.aheadMs += ms;
    await Promise.all([
      queryOnce(this.database.url, settingClock(this.aheadMs)),
      this.host.call('setClock', this.aheadMs),
    ]);
  }

  async remove(): Promise<void> {
    try {
      if (this.host.isAlive) await this.stop();
      if (this.aheadMs > 0) await currentHost().call('setClock', 0);
    } finally {
      await this.database?.drop();
      removeFolder(this.folder);
    }
  }
}

export async function stopShared(): Promise<void> {
  const stopping = shared;
  shared = undefined;
  await (await stopping?.catch(() => undefined))?.remove();
}
