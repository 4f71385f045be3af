import { rmSync } from 'node:fs';

import { startSimulator, type RunningSimulator } from '#paypal-simulator';
import { createLogger } from '#service';
import { writePrivateFile } from '../files.js';
import { accessFileIn, type Access } from '../gateway.js';
import { startServices } from '../single-process/services.js';
import type { DataFolder } from './data-folder.js';
import { lockFolder } from './folder-lock.js';
import { openLocalInfrastructure } from './infrastructure.js';

const isPortTaken = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'EADDRINUSE';

/** The five services and the simulator in this process, on loopback.  */
export class LocalOutlay {
  /** Run from last to first. */
  private readonly closers: (() => unknown)[] = [];

  constructor(private readonly folder: DataFolder) {}

  async start(port: number): Promise<Access> {
    try {
      return await this.startAll(port);
    } catch (error) {
      await this.stop();
      throw isPortTaken(error)
        ? new Error(
            `Port ${(error as { port: number }).port} is in use. Choose another with --port, or 0 for a free one.`,
          )
        : error;
    }
  }

  async stop(): Promise<void> {
    for (const close of this.closers.splice(0).reverse()) await close();
  }

  private async startAll(port: number): Promise<Access> {
    const { folder } = this;
    folder.create();
    this.closers.push(await lockFolder(folder.path));
    rmSync(accessFileIn(folder.path), { force: true });
    folder.ensureKeys();
    const infrastructure = await openLocalInfrastructure(folder, createLogger('up', 'warn', process.stderr));
    this.closers.push(() => infrastructure.close());
    const simulator =
      folder.identity.paypalEnvironment === 'simulator' ? await this.startSimulator() : undefined;
    const url = await startServices({
      settingsOf: (service) => ({ ...folder.settingsOf(service), OUTLAY_PORT: String(port) }),
      infrastructureOf: () => infrastructure,
      loggerFor: (service, level) => createLogger(service, level, process.stderr),
      onStarted: (stop) => this.closers.push(stop),
    });
    simulator?.setWebhookUrl(`${url}/webhooks/paypal`);
    folder.remember({});
    const adminKey = folder.secrets.read(folder.secrets.adminKeyFile);
    const access = { url, adminKey, ledgerKey: folder.ledgerKey, simulatorUrl: simulator?.url ?? null };
    writePrivateFile(accessFileIn(folder.path), `${JSON.stringify(access, null, 2)}\n`);
    return access;
  }

  /** On the port that it had before if that is free, because stored approval links name it. */
  private async startSimulator(): Promise<RunningSimulator> {
    const options = this.folder.simulatorOptions;
    const simulator = await startSimulator(options).catch((error: unknown) => {
      if (!isPortTaken(error)) throw error;
      return startSimulator({ ...options, port: 0 });
    });
    this.closers.push(() => simulator.close());
    this.folder.remember({ simulatorPort: Number(new URL(simulator.url).port) });
    return simulator;
  }
}
