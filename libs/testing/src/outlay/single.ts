import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { AnswerCheck } from '../api.js';
import { Child } from '../child.js';
import { openApiCheck } from '../openapi-check.js';
import { freePort, removeFolder, scratchFolder } from '../scratch.js';
import { createScratchDatabase, type ScratchDatabase } from '../servers/databases.js';
import { environmentWith, OUTLAY_BIN, type Settings } from './command.js';
import { Outlay, type Access } from './outlay.js';

const accessFileIn = (folder: string): string => join(folder, 'data', 'access.json');

/** `outlay up`: one process, on PGlite or on a Postgres server. Its data folder is `data` inside `folder`. */
export class SingleProcessOutlay extends Outlay {
  private constructor(
    readonly process: Child,
    ...rest: [access: Access, check: AnswerCheck, folder: string, database: ScratchDatabase | undefined]
  ) {
    super(...rest);
  }

  static async start(postgresUrl: string | undefined, settings: Settings = {}): Promise<SingleProcessOutlay> {
    const folder = scratchFolder('up');
    const database = postgresUrl === undefined ? undefined : await createScratchDatabase(postgresUrl);
    const child = new Child(
      process.execPath,
      [OUTLAY_BIN, 'up', '--data', join(folder, 'data'), '--port', String(await freePort())],
      { env: environmentWith({ OUTLAY_DATABASE_URL: database?.url, ...settings }) },
      () => existsSync(accessFileIn(folder)),
    );
    await child.start();
    const access = JSON.parse(readFileSync(accessFileIn(folder), 'utf8')) as Access;
    return new SingleProcessOutlay(child, access, await openApiCheck(access.url), folder, database);
  }

  /** Starts the process again after it has ended. */
  async start(): Promise<void> {
    rmSync(accessFileIn(this.folder), { force: true });
    await this.process.start();
  }

  async crashAndRestart(): Promise<void> {
    await this.process.kill();
    await this.start();
  }

  logs(): string {
    return this.process.output;
  }

  async stop(): Promise<void> {
    await this.process.kill();
    await this.database?.drop();
    removeFolder(this.folder);
  }
}
