import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { AnswerCheck } from '../api.js';
import { Child } from '../child.js';
import { freePort, removeFolder, scratchFolder } from '../scratch.js';
import { createScratchDatabase, type ScratchDatabase } from '../servers/databases.js';
import { TODAY, type Release } from '../upgrade/release.js';
import { environmentWith, type Settings } from './command.js';
import { answerCheckOf, Outlay, type Access } from './outlay.js';

const accessFileIn = (folder: string): string => join(folder, 'data', 'access.json');

/** `outlay up`: one process, on PGlite or on a Postgres server. Its data folder is `data` inside `folder`. */
export class SingleProcessOutlay extends Outlay {
  private constructor(
    readonly process: Child,
    ...rest: [
      access: Access,
      check: AnswerCheck | undefined,
      folder: string,
      database: ScratchDatabase | undefined,
    ]
  ) {
    super(...rest);
  }

  static async start(
    postgresUrl: string | undefined,
    settings: Settings = {},
    release?: Release,
  ): Promise<SingleProcessOutlay> {
    const folder = scratchFolder('up');
    const database = postgresUrl === undefined ? undefined : await createScratchDatabase(postgresUrl);
    const child = new Child(
      process.execPath,
      [(release ?? TODAY).bin, 'up', '--data', join(folder, 'data'), '--port', String(await freePort())],
      { env: environmentWith({ OUTLAY_DATABASE_URL: database?.url, ...settings }) },
      () => existsSync(accessFileIn(folder)),
    );
    await child.start();
    const access = JSON.parse(readFileSync(accessFileIn(folder), 'utf8')) as Access;
    const check = release ? undefined : await answerCheckOf(access.url);
    return new SingleProcessOutlay(child, access, check, folder, database);
  }

  /** Starts the process again after it has ended, as another release if one is given. */
  async start(release?: Release): Promise<void> {
    if (release) this.process.args = this.process.args.with(0, release.bin);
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
