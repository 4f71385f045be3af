import { environmentWith } from '../outlay/command.js';
import { SETTABLE_CLOCK } from '../servers/database-clock.js';
import { createScratchDatabase, queryOnce, type ScratchDatabase } from '../servers/databases.js';
import { currentHost } from './host.js';

/** The one thing that the migrations record of when they ran. */
const INSTALLED_NOW = `UPDATE reconciliation.progress
  SET installed_at = date_trunc('second', now()), webhooks_checked_until = date_trunc('second', now())`;

/** A migrated database whose clock can be set. Copying it is quicker than migrating. */
export class Template {
  private constructor(
    private readonly serverUrl: string,
    private readonly database: ScratchDatabase,
  ) {}

  static async create(serverUrl: string): Promise<Template> {
    const database = await createScratchDatabase(serverUrl);
    await queryOnce(database.url, SETTABLE_CLOCK);
    const { status, stderr } = await currentHost().call(
      'command',
      ['migrate', '--single-process', '--role-prefix', `${database.name}_`],
      environmentWith({ OUTLAY_DATABASE_URL: database.url }),
    );
    if (status === 0) return new Template(serverUrl, database);
    await database.drop();
    throw new Error(`The template database could not be migrated:\n${stderr}`);
  }

  async copy(): Promise<ScratchDatabase> {
    const copy = await createScratchDatabase(this.serverUrl, this.database.name);
    await queryOnce(copy.url, INSTALLED_NOW);
    return copy;
  }

  drop(): Promise<void> {
    return this.database.drop();
  }
}
