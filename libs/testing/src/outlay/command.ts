import { join } from 'node:path';
import { run, type Ran } from '../child.js';
import { PROJECT_ROOT } from '../scratch.js';

export type Settings = Record<string, string | undefined>;

export const OUTLAY_BIN: string = join(PROJECT_ROOT, 'apps/cli/bin/outlay.js');

/** The developer's own `OUTLAY_*` settings never reach a process under test. */
export function environmentWith(settings: Settings): Settings {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !name.startsWith('OUTLAY_') && name !== 'NODE_ENV',
  );
  return { ...Object.fromEntries(inherited), ...settings };
}

/** Runs the built command to its end. */
export function runOutlay(args: readonly string[], settings: Settings = {}, input?: string): Promise<Ran> {
  return run(process.execPath, [OUTLAY_BIN, ...args], { env: environmentWith(settings), input });
}
