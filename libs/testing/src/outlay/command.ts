import { join } from 'node:path';
import { run, type Ran } from '../child.js';
import type * as Hosts from '../in-process/host.js';
import { natively } from '../natively.js';
import { PROJECT_ROOT } from '../scratch.js';

export type Settings = Record<string, string | undefined>;

export const OUTLAY_BIN: string = join(PROJECT_ROOT, 'apps/cli/bin/outlay.js');

/**
 * The developer's own `OUTLAY_*` settings never reach a process under test. Nor do the machine's extra certificates, which
 * Node would parse at every start.
 */
export function environmentWith(settings: Settings): Settings {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith('OUTLAY_') && name !== 'NODE_ENV' && name !== 'NODE_EXTRA_CA_CERTS',
  );
  return { ...Object.fromEntries(inherited), ...settings };
}

/** For npm in another project: without what `npm test` tells its children about this checkout. */
export function npmEnvironment(): Settings {
  return Object.fromEntries(
    Object.entries(environmentWith({ NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS })).filter(
      ([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name),
    ),
  );
}

/** Runs the built command to its end. */
export function runOutlay(args: readonly string[], settings: Settings = {}, input?: string): Promise<Ran> {
  return run(process.execPath, [OUTLAY_BIN, ...args], { env: environmentWith(settings), input });
}

export async function workersHost(): Promise<Hosts.Host> {
  return (await natively<typeof Hosts>('in-process/host.js')).currentHost();
}

/** As `runOutlay`, with no process to start. It is not for a command that serves, reads its input or ends its process. */
export async function runInProcess(args: readonly string[], settings: Settings = {}): Promise<Ran> {
  return { ...(await (await workersHost()).call('command', args, environmentWith(settings))) };
}
