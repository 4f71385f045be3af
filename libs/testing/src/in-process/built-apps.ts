import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ServiceName } from '#contracts';
import type { Infrastructure, ServiceDefinition } from '#service';
import type { Settings } from '../outlay/command.js';
import type { Access } from '../outlay/outlay.js';
import { PROJECT_ROOT } from '../scratch.js';

/** What the thread uses of the apps, which a library cannot import by name. */
interface Built {
  'cli/dist/services.js': { loadService: (name: ServiceName) => Promise<ServiceDefinition> };
  'cli/dist/served.js': {
    servedInfrastructure: (definition: ServiceDefinition, settings: Settings) => Infrastructure;
  };
  'cli/dist/local/data-folder.js': { DataFolder: new (path: string, settings: Settings) => object };
  'cli/dist/local/local-outlay.js': {
    LocalOutlay: new (folder: object) => { start(port: number): Promise<Access>; stop(): Promise<void> };
  };
  'paypal-simulator/dist/index.js': {
    simulatorOptionsFromEnv: (settings: Settings) => object;
    startSimulator: (options: object) => Promise<{ close(): Promise<void> }>;
  };
}

const urlOf = (path: string): string => pathToFileURL(join(PROJECT_ROOT, 'apps', path)).href;

export function built<Path extends keyof Built>(path: Path): Promise<Built[Path]> {
  return import(urlOf(path)) as Promise<Built[Path]>;
}

let runs = 0;

/** The command runs as it is imported. A new query evaluates its entry again, and nothing that the entry imports. */
export async function runEntry(): Promise<void> {
  await import(`${urlOf('cli/dist/index.js')}?${++runs}`);
}
