import { rmSync } from 'node:fs';
import { SERVICES, type ServiceName } from '#contracts';
import { startSimulator, type RunningSimulator } from '#paypal-simulator';
import {
  COMMON_SETTINGS,
  createLogger,
  readSettings,
  startService,
  type Environment,
  type Infrastructure,
} from '#service';
import { writePrivateFile } from '../files.js';
import { accessFileIn, type Access } from '../gateway.js';
import { loadService } from '../services.js';
import type { DataFolder } from './data-folder.js';
import { lockFolder } from './folder-lock.js';
import { openLocalInfrastructure } from './infrastructure.js';

const isPortTaken = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'EADDRINUSE';

/** The five services and the simulator in this process, on loopback. They still talk by HTTP and by events. */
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
    const addresses: Record<string, string> = {};
    for (const service of SERVICES.filter((name) => name !== 'gateway')) {
      const setting = `OUTLAY_${service.toUpperCase().replaceAll('-', '_')}_URL`;
      addresses[setting] = await this.startOne(service, infrastructure, { OUTLAY_PORT: '0' });
    }
    const url = await this.startOne('gateway', infrastructure, { ...addresses, OUTLAY_PORT: String(port) });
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

  private async startOne(
    name: ServiceName,
    infrastructure: Infrastructure,
    extra: Environment,
  ): Promise<string> {
    const environment = { ...this.folder.settingsOf(name), ...extra };
    const { logLevel, metricsPort } = readSettings(
      { logLevel: COMMON_SETTINGS.logLevel, metricsPort: COMMON_SETTINGS.metricsPort },
      environment,
    );
    const metrics = metricsPort ? { OUTLAY_METRICS_PORT: String(metricsPort + SERVICES.indexOf(name)) } : {};
    const logger = createLogger(name, logLevel, process.stderr);
    const service = await startService(
      await loadService(name),
      { ...environment, ...metrics },
      infrastructure,
      logger,
    );
    this.closers.push(() => service.stop());
    return service.url;
  }
}
