import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { EmbeddedDatabase, Loop } from '#eventing';
import { kafkaFrom, postgresFrom, type Infrastructure, type Logger } from '#service';
import { openBus } from '../single-process/bus.js';
import type { DataFolder } from './data-folder.js';

export interface LocalInfrastructure extends Infrastructure {
  close(): Promise<void>;
}

const UPKEEP_INTERVAL_MS = 5 * 60_000;

/** PGlite unless a Postgres URL is set; events through the database unless brokers are. */
export async function openLocalInfrastructure(
  folder: DataFolder,
  logger: Logger,
): Promise<LocalInfrastructure> {
  const { identity, environment } = folder;
  const kafka = identity.transport === 'kafka' ? kafkaFrom(environment) : undefined;
  const embedded =
    identity.database === 'pglite' ? await openEmbedded(join(folder.path, 'database')) : undefined;
  const connections = embedded ? (schema: string) => embedded.connections(schema) : postgresFrom(environment);
  const events = kafka
    ? { transport: kafka, close: () => Promise.resolve() }
    : await openBus(connections, true, logger);
  const upkeep =
    embedded && new Loop('Upkeep', UPKEEP_INTERVAL_MS, () => embedded.maintain(), logger).start();
  return {
    connections,
    transport: events.transport,
    close: async () => {
      await upkeep?.stop();
      await events.close();
      await embedded?.close();
    },
  };
}

/** Made under another name first: a process killed half-way through would leave a database that never opens. */
async function openEmbedded(path: string): Promise<EmbeddedDatabase> {
  if (!existsSync(path)) {
    const draft = `${path}.new`;
    rmSync(draft, { recursive: true, force: true });
    await (await EmbeddedDatabase.open(draft)).close();
    renameSync(draft, path);
  }
  return EmbeddedDatabase.open(path);
}
