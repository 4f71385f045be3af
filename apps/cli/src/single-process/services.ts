import { SERVICES, type ServiceName } from '#contracts';
import {
  CommonSettings,
  readSettings,
  startService,
  type Environment,
  type Infrastructure,
  type Logger,
} from '#service';
import { loadService } from '../services.js';

export interface ProcessPlan {
  settingsOf(service: ServiceName): Environment;
  infrastructureOf(service: ServiceName): Infrastructure;
  loggerFor(service: ServiceName, level: string): Logger;
  /** Takes what stops a service, which must be called in reverse order. */
  onStarted(stop: () => Promise<void>): void;
}

const BEHIND_GATEWAY = SERVICES.filter((name) => name !== 'gateway');
const urlSettingOf = (service: ServiceName): string =>
  `OUTLAY_${service.toUpperCase().replaceAll('-', '_')}_URL`;
const ON_LOOPBACK = { OUTLAY_HOST: '127.0.0.1', OUTLAY_PORT: '0', OUTLAY_DRAIN_MS: '0' };

/** For where no service is called: the gateway's settings insist on addresses. */
export const NO_ADDRESSES: Environment = Object.fromEntries(
  BEHIND_GATEWAY.map((service) => [urlSettingOf(service), 'http://127.0.0.1']),
);

async function startOne(name: ServiceName, plan: ProcessPlan, extra: Environment): Promise<string> {
  const own = plan.settingsOf(name);
  const { logLevel, metricsPort, host } = readSettings(CommonSettings, own, [
    'logLevel',
    'metricsPort',
    'host',
  ]);
  const metrics = metricsPort ? { OUTLAY_METRICS_PORT: String(metricsPort + SERVICES.indexOf(name)) } : {};
  const environment = { OUTLAY_METRICS_HOST: host, ...own, ...extra, ...metrics };
  const service = await startService(
    await loadService(name),
    environment,
    plan.infrastructureOf(name),
    plan.loggerFor(name, logLevel),
  );
  plan.onStarted(() => service.stop());
  return service.url;
}

/** Starts the five services in this process, and gives the gateway's address. They still talk by HTTP and by events. */
export async function startServices(plan: ProcessPlan): Promise<string> {
  const addresses: Record<string, string> = {};
  for (const service of BEHIND_GATEWAY)
    addresses[urlSettingOf(service)] = await startOne(service, plan, ON_LOOPBACK);
  return startOne('gateway', plan, addresses);
}
