import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import type { ServiceName } from '#contracts';
import type { Settings } from '../outlay/command.js';
import type { Access } from '../outlay/outlay.js';
import { PROJECT_ROOT } from '../scratch.js';

/** What the thread uses of the build. Importing it by name would make a circle, as its specs import this library. */
interface Built {
  'libs/service/dist/index.js': {
    createLogger: (service: string, level: string, destination: Writable) => object;
    readServiceSettings: (definition: object, settings: Settings) => { logLevel: string };
    startService: (
      definition: object,
      settings: Settings,
      infrastructure: object,
      logger: object,
    ) => Promise<{ stop(): Promise<void> }>;
  };
  'apps/cli/dist/services.js': { loadService: (name: ServiceName) => Promise<object> };
  'apps/cli/dist/served.js': {
    servedInfrastructure: (definition: object, settings: Settings) => object;
  };
  'apps/cli/dist/local/data-folder.js': { DataFolder: new (path: string, settings: Settings) => object };
  'apps/cli/dist/local/local-outlay.js': {
    LocalOutlay: new (folder: object) => { start(port: number): Promise<Access>; stop(): Promise<void> };
  };
  'apps/paypal-simulator/dist/index.js': {
    simulatorOptionsFromEnv: (settings: Settings) => object;
    startSimulator: (options: object) => Promise<{ close(): Promise<void> }>;
  };
}

const urlOf = (path: string): string => pathToFileURL(join(PROJECT_ROOT, path)).href;

export function built<Path extends keyof Built>(path: Path): Promise<Built[Path]> {
  return import(urlOf(path)) as Promise<Built[Path]>;
}

let runs = 0;

/** The command runs as it is imported. A new query evaluates its entry again, and nothing that the entry imports. */
export async function runEntry(): Promise<void> {
  await import(`${urlOf('apps/cli/dist/index.js')}?${++runs}`);
}
