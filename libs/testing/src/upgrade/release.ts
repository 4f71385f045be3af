import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { mustRun, run, type Ran } from '../child.js';
import { environmentWith, npmEnvironment, type Settings } from '../outlay/command.js';
import { PROJECT_ROOT, removeFolder } from '../scratch.js';

/** A built checkout of Outlay. */
export class Release {
  readonly bin: string;

  constructor(readonly root: string) {
    this.bin = join(root, 'apps/cli/bin/outlay.js');
  }

  run(args: readonly string[], settings: Settings = {}): Promise<Ran> {
    return run(process.execPath, [this.bin, ...args], { env: environmentWith(settings) });
  }

  mustRun(args: readonly string[], settings: Settings = {}): Promise<string> {
    return mustRun(process.execPath, [this.bin, ...args], { env: environmentWith(settings) });
  }

  /**
   * Runs an ES module in which `outlay/client` is this release's, and parses the JSON that it prints. It takes a
   * process of its own because Jest would map the release's libraries to today's sources.
   */
  async evaluate<Result>(source: string, settings: Settings = {}): Promise<Result> {
    const options = { cwd: this.root, env: environmentWith(settings) };
    return JSON.parse(
      await mustRun(process.execPath, ['--input-type=module', '-e', source], options),
    ) as Result;
  }
}

export const TODAY: Release = new Release(PROJECT_ROOT);

/** The commit of each release whose data must still open. */
const COMMITS = {
  1: '598f40c0d44830a9deaf00520bfddec66cdbd729',
  2: '6f3d04dd02e64bcccce8bffd2581fc7ff3e11a2d',
} as const;
export type ReleaseNumber = keyof typeof COMMITS;
export const RELEASES: readonly ReleaseNumber[] = Object.keys(COMMITS).map(Number) as ReleaseNumber[];

const BUILD_TIMEOUT_MS = 600_000;

/** For `describeWith`. A shallow clone or a source archive lacks the commit. */
export function needsRelease(number: ReleaseNumber): Record<string, boolean> {
  const { status } = spawnSync('git', ['cat-file', '-e', `${COMMITS[number]}^{commit}`], {
    cwd: PROJECT_ROOT,
  });
  return { [`release ${number}'s commit: run git fetch --unshallow`]: status === 0 };
}

/** A release with its own locked dependencies, built from this repository's history on first use and kept in `.cache`. */
export async function builtRelease(number: ReleaseNumber): Promise<Release> {
  const root = join(PROJECT_ROOT, '.cache', `release-${number}`);
  if (!existsSync(root)) await build(COMMITS[number], root);
  return new Release(root);
}

/** Under another name first, so that a build that was cut short, or one beside it, is never taken for a whole one. */
async function build(commit: string, root: string): Promise<void> {
  mkdirSync(dirname(root), { recursive: true });
  const staging = mkdtempSync(`${root}.`);
  const options = { cwd: staging, env: npmEnvironment(), timeout: BUILD_TIMEOUT_MS };
  const node = (...args: string[]): Promise<string> => mustRun(process.execPath, args, options);
  try {
    await mustRun('git', ['archive', '-o', join(staging, 'source.tar'), commit], { cwd: PROJECT_ROOT });
    await mustRun('tar', ['-xf', 'source.tar'], options);
    await mustRun(
      'npm',
      ['ci', '--include=dev', '--ignore-scripts', '--prefer-offline', '--no-audit'],
      options,
    );
    // Its types were checked when it was released.
    await node('node_modules/typescript/bin/tsc', '-b', 'apps/cli', 'libs/client', '--noCheck');
    await node('node_modules/vite/bin/vite.js', 'build', 'apps/console');
    if (!existsSync(root)) renameSync(staging, root);
  } finally {
    removeFolder(staging);
  }
}
